#include <pelwave/inspect.hpp>

#include <optional>

#include "codestream/parameters.hpp"

namespace pelwave {

using namespace detail;

namespace {

constexpr std::size_t box_signature_bytes = 12;

/// Walks from length field to length field. Where one is missing or broken, the file has no known end.
class LengthWalker {
public:
    explicit LengthWalker(InputStream& stream) : stream_(stream) {}

    bool starts_file(std::uint64_t place) {
        const std::string start = stream_.peek(box_signature_bytes, place);
        // A few bytes of padding after a file would pass for the start of a box.
        if (place > 0 && start.size() < 4) return false;
        return is_jpeg2000(MemorySource({reinterpret_cast<const std::uint8_t*>(start.data()), start.size()}));
    }

    std::optional<std::uint64_t> end_of_codestream() {
        for (std::uint64_t place = 2;;) {
            const std::uint64_t code = number(place, 2);
            if (code == marker::eoc) return place + 2;
            const std::uint64_t length = code == marker::sot ? number(place + 6, 4) : number(place + 2, 2) + 2;
            if (code >> 8 != 0xFF || length < 4) return std::nullopt;
            place += length;
        }
    }

    std::optional<std::uint64_t> end_of_boxes() {
        // No stream holds so much, and sums of such lengths stay clear of overflow.
        constexpr std::uint64_t longest = std::uint64_t{1} << 62;
        std::uint64_t place = 0;
        do {
            std::uint64_t length = number(place, 4);
            if (length == 1) length = number(place + 8, 8);
            if (length < 8 || length > longest) return std::nullopt;
            place += length;
        } while (!starts_file(place));
        return place;
    }

    /// Zero past the end.
    std::uint64_t number(std::uint64_t place, std::size_t bytes) {
        const std::string field = stream_.peek(bytes, place);
        std::uint64_t value = 0;
        for (const char byte : field) value = value << 8 | static_cast<std::uint8_t>(byte);
        return field.size() == bytes ? value : 0;
    }

private:
    InputStream& stream_;
};

}  // namespace

std::uint64_t next_file_length(InputStream& stream) {
    LengthWalker walker(stream);
    if (!walker.starts_file(0)) return 0;
    const auto end = walker.number(0, 2) == marker::soc ? walker.end_of_codestream() : walker.end_of_boxes();
    return end && walker.starts_file(*end) ? *end : stream.available(UINT64_MAX);
}

}  // namespace pelwave
