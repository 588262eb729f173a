#include <pelwave/error.hpp>

#include "io/formats.hpp"

namespace pelwave {

using namespace detail;

namespace {

constexpr std::size_t telling_bytes = 5;

// These give zero if the end cannot be told.

std::uint64_t png_length(InputStream& stream) {
    constexpr std::size_t signature_bytes = 8, chunk_overhead = 12;
    for (std::uint64_t place = signature_bytes;;) {
        const std::string type = stream.peek(4, place + 4);
        if (type.size() < 4 || type[0] < 'A') return 0;
        place += chunk_overhead + stream.peek_number(4, place);
        if (type == "IEND") return place;
    }
}

std::uint64_t dpx_length(InputStream& stream) {
    const bool big_endian = stream.peek(1) == "S";
    std::uint64_t length = 0;
    for (int byte = 0; byte < 4; ++byte)
        length = length << 8 | stream.peek_number(1, big_endian ? 16 + byte : 19 - byte);
    return length;
}

std::uint64_t pnm_length(InputStream& stream) {
    const std::string start = stream.peek(4096);
    try {
        return binary_pnm_length(MemorySource(as_byte_span(start)));
    } catch (const Error& error) {
        // The header is longer than that, or else `read_picture` will say that the file ends in it.
        if (error.kind() != ErrorKind::cut_short) throw;
        return 0;
    }
}

}  // namespace

PictureKind detail::picture_kind(std::string_view start) {
    if (start.starts_with("\x89P")) return PictureKind::png;
    if (start.starts_with("SDPX") || start.starts_with("XPDS")) return PictureKind::dpx;
    if (start.starts_with("P5") || start.starts_with("P6")) return PictureKind::binary_pnm;
    // Text editors put a byte order mark before a plain PNM.
    const bool is_marked = start.starts_with("\xEF\xBB\xBF");
    start.remove_prefix(is_marked ? 3 : 0);
    if (start.size() < 2 || start[0] != 'P' || start[1] < '1' || start[1] > '6') return PictureKind::none;
    return is_marked ? PictureKind::marked_pnm : PictureKind::other_pnm;
}

PictureKind detail::picture_kind(const Source& source) {
    std::vector<std::uint8_t> start(std::min<std::uint64_t>(source.size(), telling_bytes));
    source.read(0, start);
    return picture_kind(std::string(start.begin(), start.end()));
}

std::uint64_t next_picture_length(InputStream& stream) {
    const PictureKind kind = picture_kind(stream.peek(telling_bytes));
    if (kind == PictureKind::none) return 0;
    std::uint64_t length = 0;
    if (kind == PictureKind::png) length = png_length(stream);
    if (kind == PictureKind::dpx) length = dpx_length(stream);
    if (kind == PictureKind::binary_pnm) length = pnm_length(stream);
    const bool is_followed =
        length > 0 && length < UINT64_MAX / 2 && picture_kind(stream.peek(telling_bytes, length)) == kind;
    return is_followed ? length : stream.available(UINT64_MAX);
}

}  // namespace pelwave
