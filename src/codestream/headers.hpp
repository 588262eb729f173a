#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "codestream/parameters.hpp"
#include "support/byte_reader.hpp"

namespace pelwave::detail {

struct TilePart {
    ByteRange body;
    /// The packet headers, where PPM or PPT took them out of the body.
    std::optional<std::vector<std::uint8_t>> packet_headers;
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

    /// These follow from the tile-parts. Only the tiles that were asked for are listed.
    std::map<std::size_t, TileData> tiles;
    /// Just after EOC.
    std::uint64_t end = 0;
    bool is_truncated = false;
};

Headers read_main_header(const Source& source, ByteRange codestream, const ParseLimits& limits);

/// What TLM lists. Null without TLM, or if it cannot be read.
std::shared_ptr<const TileIndex> read_tlm(const Source& source, const Headers& headers);

/// Reads the headers of these tiles, and passes over the others. `partial` makes a truncated file a warning.
void read_tile_parts(const Source& source, Headers& headers, const ParseLimits& limits,
                     const std::vector<std::size_t>& tiles, bool partial);

/// The main header and those of all tiles.
Headers read_headers(const Source& source, ByteRange codestream, const ParseLimits& limits, bool partial = false);

/// Throws a limit error if `count` of `what` is more than `limit`, which is the field `name` of `ParseLimits`.
void check_limit(double count, std::uint64_t limit, const char* what, const char* name);

}  // namespace pelwave::detail
