#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include <pelwave/error.hpp>

#include "codestream/parameters.hpp"
#include "support/byte_reader.hpp"

namespace pelwave::detail {

struct TilePart {
    ByteRange body;
    /// The packet headers, where PPM or PPT took them out of the body.
    std::optional<std::vector<std::uint8_t>> packet_headers;
    /// Set if its length (Psot) leads to neither SOT nor EOC: where that leads, or 0. The body then reaches as far as
    /// packets could.
    std::optional<std::uint64_t> stated_end = std::nullopt;
};

/// The lengths of a tile's first packets, as far as their headers have been read. They stand in for PLT.
class PacketIndex {
public:
    [[nodiscard]] std::vector<std::uint64_t> lengths() const {
        const std::lock_guard lock(mutex_);
        return lengths_;
    }
    void learn(std::vector<std::uint64_t> lengths) {
        const std::lock_guard lock(mutex_);
        if (lengths.size() > lengths_.size()) lengths_ = std::move(lengths);
    }

private:
    mutable std::mutex mutex_;
    std::vector<std::uint64_t> lengths_;
};

/// Where a tile-part lies, from its SOT on.
struct IndexedPart {
    std::size_t tile;
    ByteRange bytes;
};

/// Every tile-part, in the order of the file.
using TileIndex = std::vector<IndexedPart>;

struct TileData {
    /// In order.
    std::vector<TilePart> parts;
    /// The lengths in its PLT segments.
    std::vector<ByteRange> packet_lengths;
    /// Set where the file stays open for more requests.
    std::shared_ptr<PacketIndex> packet_index;
};

/// A codestream with its headers read, and its packets not yet.
struct Headers {
    Parameters parameters;
    /// From the first SOT to where the codestream is said to end.
    ByteRange tile_bytes;
    /// The contents of the PPM segments, and of the TLM segments by their index.
    std::shared_ptr<const std::vector<std::uint8_t>> ppm;
    std::map<int, ByteRange> tlm;
    std::vector<std::string> comments;
    /// The main header's whole COM and CRG segments, which say nothing of the coding.
    std::vector<ByteRange> remarks;
    std::vector<std::string> warnings;

    /// From TLM, or from an earlier walk over the tile-parts. It is checked before it is used.
    std::shared_ptr<const TileIndex> tile_index;
    /// Whether a walk may end with the last of its tiles. It then leaves no index.
    bool skips_later_tiles = false;

    /// These follow from the tile-parts. Only the tiles that were asked for are listed.
    std::map<std::size_t, TileData> tiles;
    /// Just after EOC, or the source's end if there is none.
    std::uint64_t end = 0;
    bool is_truncated = false;
    /// Whether the packets have been read, and a tile's last ones were missing.
    bool lacks_packets = false;
};

/// Ends the errors of files that the option accepts.
constexpr std::string_view partial_advice = "; the option partial decodes what there is";

/// For damage that leaves samples to be made up. Throws it, or with `partial` marks the file as truncated.
void note_truncation(Headers& headers, const Error& damage, bool partial);

/// With `partial` the header may break off, once it has told how the picture is coded.
Headers read_main_header(const Source& source, ByteRange codestream, const ParseLimits& limits, bool partial = false);

/// What TLM lists. Null without TLM, or if it cannot be read.
std::shared_ptr<const TileIndex> read_tlm(const Source& source, const Headers& headers);

/// Reads the headers of these tiles, and passes over the others. Where lengths or markers are wrong, the packets
/// decide: it is a warning if they are all there, and otherwise truncation.
void read_tile_parts(const Source& source, Headers& headers, const ParseLimits& limits,
                     const std::vector<std::size_t>& tiles, bool partial);

/// The main header and those of all tiles.
Headers read_headers(const Source& source, ByteRange codestream, const ParseLimits& limits, bool partial = false);

/// Throws a limit error if `count` of `what` is more than `limit`, which is the field `name` of `ParseLimits`.
void check_limit(double count, std::uint64_t limit, const char* what, const char* name);

}  // namespace pelwave::detail
