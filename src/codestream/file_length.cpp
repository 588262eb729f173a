#include <pelwave/inspect.hpp>

#include <optional>

#include "codestream/parameters.hpp"

// Walks from length field to length field. Where one is missing or broken, the file has no known end.
namespace pelwave {

using namespace detail;

namespace {

bool starts_file(InputStream& stream, std::uint64_t place) {
    constexpr std::size_t box_signature_bytes = 12;
    const std::string start = stream.peek(box_signature_bytes, place);
    // A few bytes of padding after a file would pass for the start of a box.
    return (place == 0 || start.size() >= 4) && is_jpeg2000(MemorySource(as_byte_span(start)));
}

std::optional<std::uint64_t> end_of_codestream(InputStream& stream, std::uint64_t start) {
    for (std::uint64_t place = start + 2;;) {
        const std::uint64_t code = stream.peek_number(2, place);
        if (code == marker::eoc) return place + 2;
        const std::uint64_t length =
            code == marker::sot ? stream.peek_number(4, place + 6) : stream.peek_number(2, place + 2) + 2;
        if (code >> 8 != 0xFF || length < 4) return std::nullopt;
        place += length;
    }
}

std::optional<std::uint64_t> end_of_boxes(InputStream& stream) {
    // No stream holds so much, and sums of such lengths stay clear of overflow.
    constexpr std::uint64_t longest = std::uint64_t{1} << 62;
    std::uint64_t place = 0;
    do {
        std::uint64_t length = stream.peek_number(4, place);
        if (length == 0 && stream.peek(4, place + 4) == "jp2c") return end_of_codestream(stream, place + 8);
        if (length == 1) length = stream.peek_number(8, place + 8);
        if (length < 8 || length > longest) return std::nullopt;
        place += length;
    } while (!starts_file(stream, place));
    return place;
}

}  // namespace

std::uint64_t next_file_length(InputStream& stream) {
    if (!starts_file(stream, 0)) return 0;
    const auto end = stream.peek_number(2, 0) == marker::soc ? end_of_codestream(stream, 0) : end_of_boxes(stream);
    return end && starts_file(stream, *end) ? *end : stream.available(UINT64_MAX);
}

}  // namespace pelwave
