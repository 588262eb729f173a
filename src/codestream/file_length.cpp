#include <pelwave/inspect.hpp>

#include "codestream/box_types.hpp"
#include "codestream/parameters.hpp"

// Walks from length field to length field. Where one is missing or wrong, it looks for the next file's signature.
namespace pelwave {

using namespace detail;

namespace {

/// How far the lengths lead.
struct LengthWalk {
    /// Where they say that the file ends, or 0.
    std::uint64_t end;
    /// A place that surely lies within the file, or at its end.
    std::uint64_t last_known;
};

bool starts_file(InputStream& stream, std::uint64_t place) {
    const std::string start = stream.peek(box_signature.size(), place);
    // A few bytes of padding after a file would pass for the start of a box.
    return (place == 0 || start.size() >= 4) && is_jpeg2000(MemorySource(as_byte_span(start)));
}

LengthWalk walk_codestream(InputStream& stream, std::uint64_t start) {
    std::uint64_t last_known = start + 2;
    for (std::uint64_t place = last_known;;) {
        const std::uint64_t code = stream.peek_number(2, place);
        if (code == marker::eoc) return {place + 2, place + 2};
        if (code == marker::soc) return {place, last_known};
        const std::uint64_t length =
            code == marker::sot ? stream.peek_number(4, place + 6) : stream.peek_number(2, place + 2) + 2;
        if (code >> 8 != 0xFF) return {place, last_known};
        // After the main header, a wrong length may lead to what only looks like a marker.
        if (code == marker::sot || stream.peek_number(2, last_known) != marker::sot) last_known = place;
        if (length < 4) return {0, last_known};
        place += length;
    }
}

LengthWalk walk_boxes(InputStream& stream) {
    // No stream holds so much, and sums of such lengths stay clear of overflow.
    constexpr std::uint64_t longest = std::uint64_t{1} << 62;
    LengthWalk walk{0, box_signature.size()};
    do {
        std::uint64_t length = stream.peek_number(4, walk.end);
        if (stream.peek(4, walk.end + 4) == "jp2c") {
            if (length == 0) return walk_codestream(stream, walk.end + 8);
            walk.last_known = walk.end;
        }
        if (length == 1) length = stream.peek_number(8, walk.end + 8);
        if (length < 8 || length > longest) break;
        walk.end += length;
    } while (!starts_file(stream, walk.end));
    return walk;
}

/// Packets may hold the markers SOC and SIZ by chance, but hardly a length of SIZ that fits its components too.
bool starts_codestream(InputStream& stream, std::uint64_t place) {
    return stream.peek_number(2, place + 4) == 38 + 3 * stream.peek_number(2, place + 40);
}

/// The start of the next file with boxes, or of the next without; else the stream's end.
std::uint64_t find_next_file(InputStream& stream, std::uint64_t from, bool in_boxes) {
    constexpr std::uint64_t step = 1 << 16;
    // A pipe is read whole in any case. Of a huge file on disk only a region may be wanted.
    constexpr std::uint64_t longest_frame_on_disk = 64 << 20;
    const std::string signature =
        in_boxes ? std::string(box_signature.begin(), box_signature.end()) : "\xFF\x4F\xFF\x51";
    for (std::uint64_t place = from; !stream.file() || place < from + longest_frame_on_disk; place += step) {
        const std::string chunk = stream.peek(step + signature.size() - 1, place);
        if (chunk.size() < signature.size()) break;
        for (std::size_t at = chunk.find(signature); at != chunk.npos; at = chunk.find(signature, at + 1)) {
            if (in_boxes || starts_codestream(stream, place + at)) return place + at;
        }
    }
    return stream.available(UINT64_MAX);
}

}  // namespace

std::uint64_t next_file_length(InputStream& stream) {
    if (!starts_file(stream, 0)) return 0;
    const bool in_boxes = stream.peek_number(2, 0) != marker::soc;
    const auto [end, last_known] = in_boxes ? walk_boxes(stream) : walk_codestream(stream, 0);
    if (end != 0 && starts_file(stream, end)) return end;
    // The last file, perhaps with a little padding.
    const std::uint64_t room = end + box_signature.size();
    if (const std::uint64_t all = stream.available(room); end != 0 && all >= end && all < room) return all;
    return find_next_file(stream, last_known, in_boxes);
}

}  // namespace pelwave
