#pragma once

#include <memory>
#include <unordered_map>

#include "codestream/packet_header_reader.hpp"
#include "codestream/tile_input.hpp"

namespace pelwave::detail {

/// A packet's header has shown PLT to be wrong, or the lengths that were learnt end too early.
struct UnusablePacketLengths : std::exception {
    explicit UnusablePacketLengths(bool of_plt) : are_from_plt(of_plt) {}

    bool are_from_plt;
};

/// A tile's whole packets.
struct PacketCount {
    std::uint64_t packets = 0;
    /// Just after the last of them.
    std::uint64_t end = 0;
};

/// Goes through one tile's packets, up to the last that is wanted.
class TilePacketReader {
public:
    TilePacketReader(const Layout& layout, std::size_t tile, PacketHeaderReader& wanted_blocks, const Source& source,
                     const Headers& headers, bool skips_by_length);

    /// Returns whether every wanted packet was there.
    bool read();

    /// In place of `read`: passes over all packets up to any damage.
    PacketCount count();

    std::uint64_t unread_bytes() { return wants_all_ ? input_.unread_bytes() : 0; }

private:
    /// A precinct that is not wanted, whose headers are read only to find the end of its packets.
    struct PassedPrecinct {
        PassedPrecinct(BlockGrids own, int empty_layers) : grids(std::move(own)), headers(grids) {
            headers.reset(empty_layers);
        }

        BlockGrids grids;
        PacketHeaderReader headers;
    };

    void next_packet(const Precinct& precinct, int layer, bool is_wanted);
    void read_packet(const Precinct& precinct, int layer);
    std::span<Segment> read_header(PacketBitReader& in, PacketHeaderReader& reader, std::span<const BlockGrid> grids,
                                   const Precinct& precinct, int layer);
    std::span<Segment> read_passed_header(PacketBitReader& in, const Precinct& precinct, int layer);

    const Layout& layout_;
    std::size_t tile_;
    const TileParameters& parameters_;
    int layers_;
    bool wants_all_;
    PacketHeaderReader& wanted_blocks_;
    TileInput input_;
    std::vector<std::uint64_t> lengths_;
    bool has_plt_ = false;
    std::size_t packets_ = 0;
    /// Set if the lengths of the packets that are read are to be learnt.
    PacketIndex* index_ = nullptr;
    std::vector<std::uint64_t> learnt_;
    std::unordered_map<const Precinct*, std::pair<std::unique_ptr<PassedPrecinct>, int>> passed_;
};

}  // namespace pelwave::detail
