#pragma once

#include "codestream/packet_writer.hpp"
#include "codestream/piece.h"

namespace pelwave::detail {

struct WriteOptions {
    Container container = Container::bare;
    bool tlm = false;
    bool plt = false;
    Metadata metadata{};
    std::string comment{};

    bool operator==(const WriteOptions&) const = default;
};

/// A file as instructions: copying every piece to its place makes it, so the host never touches a block's bytes.
struct Assembly {
    ByteVector headers;
    std::vector<Piece> pieces;
    std::uint64_t size = 0;
};

/// Lays out codestreams that have one layout, with one tile-part for each tile.
class CodestreamWriter {
public:
    CodestreamWriter(const Layout& layout, WriteOptions options)
        : layout_(layout), options_(std::move(options)), packets_(layout) {}

    [[nodiscard]] const WriteOptions& options() const { return options_; }
    const Assembly& write(const CodedBlocks& coded);

private:
    /// Ends of a packet's header in `Assembly::headers`, and of its segments in `body_`.
    struct Packet {
        std::size_t header_end;
        std::size_t body_end;
        std::uint64_t length;
    };

    /// Returns the tile-part's length.
    std::uint64_t write_tile(std::size_t index);
    void write_packet_headers(std::size_t tile);
    void put_plt();
    std::vector<std::size_t> reserve_tlm();
    void add_piece(std::uint64_t from, std::size_t length, bool is_header);
    void add_header_piece(std::size_t begin, std::size_t end) { add_piece(begin, end - begin, true); }

    const Layout& layout_;
    WriteOptions options_;
    PacketWriter packets_;
    std::vector<Packet> tile_packets_;
    std::vector<const Segment*> body_;
    Assembly assembly_;
};

}  // namespace pelwave::detail
