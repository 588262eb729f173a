#include <pelwave/y4m.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>

#include "colour/colour_tags.hpp"
#include "image/frame_layout.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

constexpr std::string_view signature = "YUV4MPEG2";
constexpr std::string_view interlacing_letters = "?ptbm";
constexpr std::size_t longest_line = 4096;

std::string take_line(InputStream& stream, const std::string& what) {
    std::string line;
    for (std::uint8_t byte = 0; line.size() < longest_line; line += static_cast<char>(byte)) {
        if (stream.read({&byte, 1}) == 0) fail(ErrorKind::cut_short, "cut short: the Y4M stream ends in {}", what);
        if (byte == '\n') return line;
    }
    fail(ErrorKind::corrupt, "corrupt Y4M: {} is longer than {} bytes", what, longest_line);
}

std::optional<std::uint32_t> whole_number(std::string_view text) {
    std::uint32_t value = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
    return problem == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// Sets the components and depth that a C tag stands for. Returns false for an unknown tag.
bool apply_chroma(const std::string& tag, FrameLayout& layout) {
    const std::string kind = tag.starts_with("mono") ? "mono" : tag.substr(0, 3);
    const std::string rest = tag.substr(kind.size());
    layout.is_ycbcr = kind != "mono";
    layout.components = tag == "444alpha" ? 4 : layout.is_ycbcr ? 3 : 1;
    layout.bits = 8;
    layout.chroma_spacing = {kind == "411" ? 4U : kind.starts_with("42") ? 2U : 1U, kind == "420" ? 2U : 1U};
    if (layout.is_ycbcr && kind != "444" && kind != "422" && kind != "420" && kind != "411") return false;
    if (rest.empty() || tag == "444alpha" || tag == "420jpeg" || tag == "420mpeg2" || tag == "420paldv") return true;
    if (layout.is_ycbcr && rest[0] != 'p') return false;
    layout.bits = static_cast<int>(whole_number(rest.substr(layout.is_ycbcr ? 1 : 0)).value_or(0));
    return layout.bits >= 8 && layout.bits <= 16;
}

bool describes(const std::string& chroma, const FrameLayout& layout) {
    FrameLayout described{layout.extent};
    described.interleaved = layout.interleaved;
    return apply_chroma(chroma, described) && described == layout.plain();
}

/// Tags that are not known are passed over, as the format asks.
VideoTags parse_tags(const std::string& text, Extent& extent) {
    VideoTags tags;
    std::istringstream words(text);
    for (std::string tag; words >> tag;) {
        const std::string value = tag.substr(1);
        const auto number = [&](const std::string& digits) {
            if (const auto parsed = whole_number(digits)) return *parsed;
            fail(ErrorKind::corrupt, "corrupt Y4M: the header's '{}' does not hold whole numbers", tag);
        };
        const auto ratio = [&] {
            const std::size_t colon = value.find(':');
            return Ratio{number(value.substr(0, colon)), colon == value.npos ? 1 : number(value.substr(colon + 1))};
        };
        if (tag[0] == 'W') extent.width = number(value);
        if (tag[0] == 'H') extent.height = number(value);
        if (tag[0] == 'F') tags.rate = ratio();
        if (tag[0] == 'A') tags.pixel_aspect = ratio();
        if (tag[0] == 'C') tags.chroma = value;
        if (tag[0] == 'X') tags.extensions.push_back(tag);
        if (const std::size_t place = interlacing_letters.find(value); tag[0] == 'I' && place != value.npos) {
            tags.interlacing = static_cast<Interlacing>(place);
        }
    }
    return tags;
}

/// Old writers name the chroma only in an extension.
std::string implied_chroma(const VideoTags& tags) {
    for (std::string extension : tags.extensions) {
        for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
        if (extension.starts_with("xyscss=")) return extension.substr(7);
    }
    return "420jpeg";
}

std::string text_of(const VideoTags& tags) {
    std::string text;
    if (tags.rate.is_known()) text += fmt::format(" F{}:{}", tags.rate.numerator, tags.rate.denominator);
    // "Mixed" promises a tag on every frame, and those are not kept.
    if (tags.interlacing != Interlacing::unknown && tags.interlacing != Interlacing::mixed) {
        text += fmt::format(" I{}", interlacing_letters[static_cast<std::size_t>(tags.interlacing)]);
    }
    if (!tags.chroma.empty()) {
        text += fmt::format(" A{}:{} C{}", tags.pixel_aspect.numerator, tags.pixel_aspect.denominator, tags.chroma);
    }
    for (const std::string& extension : tags.extensions) text += " " + extension;
    return text;
}

}  // namespace

std::string_view to_string(Interlacing interlacing) {
    return std::array{"unknown", "progressive", "top field first", "bottom field first", "mixed"}.at(
        static_cast<std::size_t>(interlacing));
}

bool is_y4m(InputStream& stream) {
    return stream.peek(signature.size()) == signature;
}

Y4mReader::Y4mReader(const std::filesystem::path& path) : Y4mReader(std::make_shared<InputStream>(path)) {}

Y4mReader::Y4mReader(std::shared_ptr<InputStream> stream) : stream_(std::move(stream)) {
    if (stream_->available(1) == 0) fail(ErrorKind::cut_short, "the file is empty");
    if (!is_y4m(*stream_)) fail(ErrorKind::unsupported, "not Y4M: it does not start with {}", signature);
    layout_.extent = {0, 0};
    tags_ = parse_tags(take_line(*stream_, "its header").substr(signature.size()), layout_.extent);
    if (layout_.extent.pixels() == 0) fail(ErrorKind::corrupt, "corrupt Y4M: the header gives no width or no height");
    if (tags_.chroma.empty()) tags_.chroma = implied_chroma(tags_);
    if (!apply_chroma(tags_.chroma, layout_)) {
        fail(ErrorKind::unsupported, "the Y4M chroma '{}' is not mono, 411, 420, 422 or 444 of 8 to 16 bits",
             tags_.chroma);
    }
    validate(layout_);
}

bool Y4mReader::find_frame() {
    constexpr std::string_view word = y4m_frame_mark.substr(0, 5);
    const std::string start = stream_->peek(word.size());
    // Text tools end a file with a line end.
    if (start.size() < word.size() && start.find_first_not_of("\r\n") == start.npos) return false;
    if (!word.starts_with(start)) {
        const bool has_half_samples = layout_.bits > 8 && layout_.extent.width % layout_.chroma_spacing.width != 0;
        fail(ErrorKind::corrupt, "corrupt Y4M: frame {} should start at byte {}, but there is no FRAME{}",
             frames_found_, stream_->position(),
             has_half_samples ? " (FFmpeg 5 cuts deep chroma short at an odd width)" : "");
    }
    take_line(*stream_, fmt::format("the header of frame {}", frames_found_++));
    return true;
}

bool Y4mReader::read(std::span<std::uint8_t> frame) {
    check_frame(layout_, frame.size());
    if (!find_frame()) return false;
    if (const std::size_t count = stream_->read(frame); count < frame.size()) {
        fail(ErrorKind::cut_short, "cut short: frame {} has {} of its {} bytes", frames_found_ - 1, count,
             frame.size());
    }
    return true;
}

std::optional<std::string> y4m_chroma(const FrameLayout& layout) {
    const std::string depth = layout.bits == 8 ? "" : fmt::format("{}{}", layout.is_ycbcr ? "p" : "", layout.bits);
    for (const std::string kind : {"420jpeg", "444alpha", "mono", "411", "420", "422", "444"}) {
        if (describes(kind + depth, layout)) return kind + depth;
    }
    return std::nullopt;
}

std::string y4m_header(const FrameLayout& layout, VideoTags tags) {
    const std::optional<std::string> chroma = y4m_chroma(layout);
    if (!chroma) {
        fail(ErrorKind::unsupported, "Y4M holds grey or YCbCr of 8 to 16 unsigned bits, and the picture is {}{}",
             to_string(layout), layout.is_ycbcr || layout.components != 3 ? "" : ", in RGB (.ppm and .dpx hold that)");
    }
    if (!describes(tags.chroma, layout)) {
        tags.chroma = *chroma;
        // Any other may repeat the old chroma.
        std::erase_if(tags.extensions, [](const std::string& tag) { return !is_colour_tag(tag); });
    }
    if (!tags.rate.is_known()) tags.rate = {25, 1};
    return fmt::format("{} W{} H{}{}\n", signature, layout.extent.width, layout.extent.height, text_of(tags));
}

std::string video_comment(const VideoTags& tags) {
    const std::string text = text_of(tags);
    return text.empty() ? text : std::string(video_comment_start) + text;
}

std::optional<VideoTags> find_video_comment(const std::vector<std::string>& comments) {
    for (const std::string& comment : comments) {
        if (!comment.starts_with(video_comment_start)) continue;
        try {
            Extent unused;
            VideoTags tags = parse_tags(comment.substr(video_comment_start.size()), unused);
            if (video_comment(tags) == comment) return tags;
        } catch (const Error&) {
            continue;  // Somebody else's words.
        }
    }
    return std::nullopt;
}

std::optional<ColourDescription> colour_of(const VideoTags& tags) {
    return tagged_colour(text_of(tags)).colour;
}

std::optional<std::string> colour_assumption(const VideoTags& tags) {
    if (!tagged_colour(text_of(tags)).is_matrix_assumed) return std::nullopt;
    return "Y4M states no matrix, so its limited range is taken for BT.709, unless the option input_colour says "
           "otherwise";
}

void set_colour(VideoTags& tags, const std::optional<ColourDescription>& colour) {
    Extent unused;
    tags.extensions = parse_tags(with_colour_tags(text_of(tags), colour), unused).extensions;
}

}  // namespace pelwave
