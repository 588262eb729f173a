#pragma once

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

struct TileData {
    /// In order.
    std::vector<TilePart> parts;
    /// The lengths in its PLT segments.
    std::vector<ByteRange> packet_lengths;
};

/// A codestream with its headers read, and its packets not yet.
struct Headers {
    Parameters parameters;
    /// From the first SOT to where the codestream is said to end.
    ByteRange tile_bytes;
    /// The contents of the PPM segments, and of the TLM segments by their index.
    std::optional<std::vector<std::uint8_t>> ppm;
    std::map<int, ByteRange> tlm;
    std::vector<std::string> comments;
    /// The main header's whole COM and CRG segments, which say nothing of the coding.
    std::vector<ByteRange> remarks;
    std::vector<std::string> warnings;

    /// These follow from the tile-parts.
    std::vector<TileData> tiles;
    /// Just after EOC.
    std::uint64_t end = 0;
    bool is_cut_off = false;
};

Headers read_main_header(const Source& source, ByteRange codestream, const ParseLimits& limits);

/// Reads the headers of these tiles, and passes over the others. `partial` makes a cut-off file a warning.
void read_tile_parts(const Source& source, Headers& headers, const ParseLimits& limits,
                     const std::vector<std::size_t>& tiles, bool partial);

/// The main header and those of all tiles.
Headers read_headers(const Source& source, ByteRange codestream, const ParseLimits& limits);

/// Throws a limit error if `count` of `what` is more than `limit`, which the flag --max-`name` sets.
void check_limit(double count, std::uint64_t limit, const char* what, const char* name);

}  // namespace pelwave::detail
