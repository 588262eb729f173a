#include "io/png_chunks.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "io/deflate.hpp"
#include "io/png_colour.hpp"
#include "io/png_session.hpp"
#include "io/rows.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

constexpr std::string_view png_signature = "\x89PNG\r\n\x1A\n";

class ChunkWalk {
public:
    explicit ChunkWalk(const Source& source) : in_(source, {0, source.size()}, "the PNG") {}

    PngChunks walk() {
        if (text(png_signature.size()) != png_signature)
            fail(ErrorKind::corrupt, "corrupt PNG: the signature is damaged, as by a transfer in text mode");
        chunks_.used = {{0, in_.position()}};
        try {
            while (!chunks_.types.contains("IEND")) take_chunk();
            if (in_.left() > 0) lost_.add(fmt::format("the {} bytes after the picture", in_.left()));
        } catch (const Error& error) {
            if (!chunks_.types.contains("IDAT") || error.kind() == ErrorKind::file) throw;
            chunks_.break_off = error;
        }
        chunks_.used.insert(chunks_.used.end(), chunks_.from_pixels_on.begin(), chunks_.from_pixels_on.end());
        name_losses();
        return std::move(chunks_);
    }

private:
    std::string text(std::size_t count) {
        std::string letters(count, '\0');
        for (char& letter : letters) letter = static_cast<char>(in_.byte());
        return letters;
    }

    void take_chunk() {
        const std::uint64_t start = in_.position();
        const std::uint64_t length = in_.u32();
        std::string type = text(4);
        if (!std::ranges::all_of(type, [](unsigned char letter) { return std::isalpha(letter) != 0; }))
            fail(ErrorKind::corrupt, "corrupt PNG: no chunk starts at byte {}", start);
        if (type == "IDAT" && length + 4 > in_.left()) {
            chunks_.breaks_off_in_pixels = true;
            chunks_.types.insert(type);
            chunks_.pixel_bytes += in_.left();
            chunks_.from_pixels_on.push_back({start, in_.position() + in_.left()});
        }
        const ByteRange content = in_.take(length + 4);
        in_.seek(content.begin);
        if (type == "tEXt" || type == "zTXt" || type == "iTXt") type = note_text(length);
        note_colours(type, length);
        // OpenImageIO writes a position of 0 into every file.
        const bool says_nothing = type == "oFFs" && length == 9 && text(8) == std::string(8, '\0');
        in_.seek(content.end);
        if (says_nothing) return;

        const bool is_critical = std::isupper(static_cast<unsigned char>(type[0])) != 0 && type != "XMP";
        const bool is_metadata = type == "XMP" || type == "eXIf" || type == "iCCP" || type == "pHYs";
        if (!is_critical && !is_metadata && type != "tRNS") return note_other(type);
        if (type == "IDAT") chunks_.pixel_bytes += length;
        const bool is_first = chunks_.types.insert(type).second;
        if (is_metadata && !is_first) return lost_.add("a second " + type + " chunk");
        // A profile must come before the palette, and the other metadata before the pixels.
        std::vector<ByteRange>& ranges =
            chunks_.types.contains("IDAT") && !is_metadata ? chunks_.from_pixels_on : chunks_.used;
        if (type == "iCCP" && header_end_ > 0) {
            ranges.insert(ranges.begin() + header_end_, {start, content.end});
        } else if (type == "IDAT" && !is_first && ranges.back().end == start) {
            ranges.back().end = content.end;
        } else {
            ranges.push_back({start, content.end});
        }
        if (type == "IHDR" && is_first) header_end_ = std::ssize(chunks_.used);
    }

    /// Returns the type under which the chunk goes on.
    std::string note_text(std::uint64_t length) {
        std::string keyword = text(std::min<std::uint64_t>(length, 80));
        keyword.erase(std::ranges::find_if(keyword, [](unsigned char c) { return std::isprint(c) == 0; }),
                      keyword.end());
        if (keyword == png_xmp_keyword) return "XMP";
        if (keyword != "Software") keywords_.push_back(keyword);
        return "text";
    }

    void note_colours(const std::string& type, std::uint64_t length) {
        if (type == "IHDR" && length == 13) {
            in_.take(8);
            const int depth = in_.byte();
            depth_ = in_.byte() == PNG_COLOR_TYPE_PALETTE ? 8 : depth;
        }
        if (type == "sBIT" && length > 0 && in_.byte() < depth_) lost_.add("the count of significant bits");
        if (!states_colour(type)) return;
        constexpr std::uint64_t longest = 32;
        const std::string content = text(std::min(length, longest));
        if (in_.u32() != crc32_after(0, as_byte_span(type + content)))
            return lost_.add("the chunk " + type + " (damaged)");
        colour_chunks_.try_emplace(type, content.begin(), content.end());
    }

    static bool states_colour(const std::string& type) {
        return type == "cICP" || type == "sRGB" || type == "gAMA" || type == "cHRM";
    }

    void note_other(const std::string& type) {
        // Hints to viewers, the time of writing, Apple's index, and what is named elsewhere.
        static const std::set<std::string> no_loss{"bKGD", "hIST", "sPLT", "tIME", "iDOT",
                                                   "sBIT", "text", "acTL", "fcTL", "fdAT"};
        static const std::map<std::string, std::string> names{
            {"mDCV", "the mastering display"}, {"cLLI", "the light levels"},   {"oFFs", "the position"},
            {"pCAL", "the calibration"},       {"sCAL", "the physical scale"}, {"caBX", "the content credentials"}};
        if (type == "acTL") is_animated_ = true;
        if (no_loss.contains(type) || states_colour(type)) return;
        const auto found = names.find(type);
        lost_.add(found != names.end() ? found->second : "the chunk " + type);
    }

    void name_losses() {
        if (is_animated_) chunks_.warnings.emplace_back("the PNG is animated, and only its still picture is read");
        chunks_.colour = read_png_colour(colour_chunks_, chunks_.types.contains("iCCP"), lost_);
        if (!keywords_.empty()) lost_.add("the text (" + listed(keywords_) + ")");
        lost_.warn(chunks_.warnings);
    }

    ByteReader in_;
    PngChunks chunks_;
    /// Counts ranges.
    std::ptrdiff_t header_end_ = 0;
    int depth_ = 0;
    bool is_animated_ = false;
    std::vector<std::string> keywords_;
    LostNames lost_;
    PngColourChunks colour_chunks_;
};

}  // namespace

PngChunks walk_png_chunks(const Source& source) {
    return ChunkWalk(source).walk();
}

bool read_from_ranges(const Source& source, std::vector<ByteRange>& ranges, std::size_t& next, WritableBytes target) {
    while (!target.empty()) {
        if (next == ranges.size()) return false;
        ByteRange& range = ranges[next];
        const std::size_t count = std::min<std::uint64_t>(target.size(), range.size());
        source.read(range.begin, target.first(count));
        target = target.subspan(count);
        range.begin += count;
        if (range.size() == 0) ++next;
    }
    return true;
}

}  // namespace pelwave::detail
