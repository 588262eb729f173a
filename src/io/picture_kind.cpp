#include <algorithm>

#include <pelwave/error.hpp>

#include "io/formats.hpp"
#include "io/jpeg_segments.hpp"
#include "io/raster_header.hpp"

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

std::uint64_t raster_length(InputStream& stream) {
    const std::string start = stream.peek(4096);
    try {
        const RasterHeader header = read_raster_header(MemorySource(as_byte_span(start)));
        return header.is_text ? 0 : header.end + header.stored_row_bytes() * header.extent.height;
    } catch (const Error& error) {
        // The header is longer than that, or else the reader will say that the file ends in it.
        if (error.kind() != ErrorKind::cut_short) throw;
        return 0;
    }
}

PictureKind kind_starting(std::string_view start) {
    using namespace std::string_view_literals;
    const auto starts_with_any = [&](std::initializer_list<std::string_view> signatures) {
        return std::ranges::any_of(signatures,
                                   [&](std::string_view signature) { return start.starts_with(signature); });
    };
    if (start.starts_with("\x89P")) return PictureKind::png;
    if (start.starts_with("\xFF\xD8\xFF")) return PictureKind::jpeg;
    if (starts_with_any({"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv})) return PictureKind::tiff;
    if (start.starts_with("v/1\x01")) return PictureKind::exr;
    if (starts_with_any({"SDPX", "XPDS"})) return PictureKind::dpx;
    if (starts_with_any({"P7\n", "P7\r", "PF\n", "PF\r", "PF ", "Pf\n", "Pf\r", "Pf ", "PG ", "PG\t"}))
        return PictureKind::raster;
    if (start.starts_with(byte_order_mark)) start.remove_prefix(byte_order_mark.size());
    return starts_with_any({"P1", "P2", "P3", "P4", "P5", "P6"}) ? PictureKind::raster : PictureKind::none;
}

}  // namespace

PictureKind detail::picture_kind(const Source& source) {
    std::vector<std::uint8_t> start(std::min<std::uint64_t>(source.size(), telling_bytes));
    source.read(0, start);
    return kind_starting(std::string(start.begin(), start.end()));
}

std::uint64_t next_picture_length(InputStream& stream) {
    const PictureKind kind = kind_starting(stream.peek(telling_bytes));
    if (kind == PictureKind::none) return 0;
    std::uint64_t length = 0;
    if (kind == PictureKind::png) length = png_length(stream);
    if (kind == PictureKind::jpeg) length = jpeg_length(stream);
    if (kind == PictureKind::dpx) length = dpx_length(stream);
    if (kind == PictureKind::raster) length = raster_length(stream);
    const bool is_followed =
        length > 0 && length < UINT64_MAX / 2 && kind_starting(stream.peek(telling_bytes, length)) == kind;
    return is_followed ? length : stream.available(UINT64_MAX);
}

}  // namespace pelwave
