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

/// A codestream with its main and tile-part headers read, and its packets not yet.
struct Headers {
    Parameters parameters;
    /// By tile, in order.
    std::vector<std::vector<TilePart>> tile_parts;
    /// Just after EOC.
    std::uint64_t end = 0;
    std::vector<std::string> comments;
    std::vector<std::string> warnings;
};

Headers read_headers(const Source& source, ByteRange codestream, const ParseLimits& limits);

/// Throws a limit error if `count` of `what` is more than `limit`.
void check_limit(double count, std::uint64_t limit, const char* what);

}  // namespace pelwave::detail
