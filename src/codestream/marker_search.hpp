#pragma once

#include <pelwave/error.hpp>

#include "codestream/parameters.hpp"
#include "support/byte_reader.hpp"

// Finds the markers that end a tile-part, where its length does not lead to them.
namespace pelwave::detail {

constexpr bool starts_part_or_ends(std::uint64_t code) {
    return code == marker::sot || code == marker::eoc;
}

/// Big-endian; all ones past the source's end.
std::uint64_t number_at(const Source& source, std::uint64_t place, int bytes);

/// The place of an EOC that ends the range, but for a few bytes of padding. 0 if there is none.
std::uint64_t last_end_marker(const Source& source, ByteRange range);

/// The place of the SOT or EOC that follows whole marker segments, such as comments. `place` if none does.
std::uint64_t after_stray_segments(const Source& source, std::uint64_t place);

/// How far the packets that start `range` can reach. The range ends where the codestream is said to, and their part at
/// `stated_end`; either may be wrong.
std::uint64_t end_of_packet_bytes(const Source& source, ByteRange range, std::uint64_t stated_end);

/// The error for a place where SOT or EOC should be; 0 stands for anywhere.
Error lack_of_marker(const Source& source, std::uint64_t place);

}  // namespace pelwave::detail
