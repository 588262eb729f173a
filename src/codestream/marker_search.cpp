#include "codestream/marker_search.hpp"

#include <cstring>

#include <fmt/core.h>

namespace pelwave::detail {

namespace {

/// Bit stuffing keeps the codes from 0xFF90 up out of packets, but for SOP and EPH (T.800, A.1.1).
std::uint64_t first_marker_from(const Source& source, std::uint64_t place) {
    constexpr std::uint64_t sop_bytes = 6;
    std::vector<std::uint8_t> chunk;
    while (place + 2 <= source.size()) {
        chunk.resize(std::min<std::uint64_t>(source.size() - place, 1 << 16));
        source.read(place, chunk);
        const std::size_t last = chunk.size() - 1;
        std::size_t at = 0;
        while (at < last) {
            const void* const found = std::memchr(&chunk[at], 0xFF, last - at);
            at = found == nullptr ? last : static_cast<const std::uint8_t*>(found) - chunk.data();
            if (at == last) break;
            const int code = 0xFF00 | chunk[at + 1];
            // 0xFFFF is padding, which a marker may follow.
            if (code >= marker::sot && code != marker::sop && code != marker::eph && code != 0xFFFF) return place + at;
            at += code == marker::sop ? sop_bytes : 1;
        }
        place += at;
    }
    return source.size();
}

}  // namespace

std::uint64_t number_at(const Source& source, std::uint64_t place, int bytes) {
    return place + bytes > source.size() ? UINT64_MAX : ByteReader(source, {place, place + bytes}, "").number(bytes);
}

std::uint64_t last_end_marker(const Source& source, ByteRange range) {
    constexpr std::uint64_t most_padding = 14;
    for (std::uint64_t back = 2; back <= 2 + most_padding && range.end >= range.begin + back; ++back) {
        if (number_at(source, range.end - back, 2) == marker::eoc) return range.end - back;
    }
    return 0;
}

std::uint64_t after_stray_segments(const Source& source, std::uint64_t place) {
    // Each tile-part may ask, so a chain is not followed far.
    constexpr int most_segments = 256;
    std::uint64_t at = place;
    for (int count = 0; count < most_segments; ++count) {
        const std::uint64_t code = number_at(source, at, 2);
        if (starts_part_or_ends(code)) return at;
        if (code < 0xFF30 || code >= marker::sot || code == marker::soc || at + 4 > source.size()) break;
        at += code < 0xFF40 ? 2 : 2 + number_at(source, at + 2, 2);
    }
    return place;
}

std::uint64_t end_of_packet_bytes(const Source& source, ByteRange range, std::uint64_t stated_end) {
    // A truncated file is the common case, and is not searched: it may be huge, or far away.
    const bool is_truncated = stated_end > source.size() && range.end >= source.size() &&
                              last_end_marker(source, {range.begin, source.size()}) == 0;
    if (is_truncated) return source.size();
    const std::uint64_t found = first_marker_from(source, range.begin);
    if (starts_part_or_ends(number_at(source, found, 2)) || range.end < range.begin) return found;
    // Other boxes may follow.
    return std::min(found, range.end);
}

Error lack_of_marker(const Source& source, std::uint64_t place) {
    if (place > source.size()) {
        return {ErrorKind::cut_short,
                fmt::format("cut short: the data ends at byte {}, inside the codestream", source.size())};
    }
    if (place == 0 || place + 2 >= source.size())
        return {ErrorKind::cut_short, "cut short: the codestream has no end marker"};
    return {ErrorKind::corrupt,
            fmt::format("corrupt: {:#06x} at byte {}, where a tile-part or the end marker should be",
                        number_at(source, place, 2), place)};
}

}  // namespace pelwave::detail
