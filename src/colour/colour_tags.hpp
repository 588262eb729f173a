#pragma once

#include <charconv>
#include <sstream>

#include <fmt/core.h>

#include <pelwave/colour_description.hpp>

// Colour in the tags of a Y4M header, which the `Video:` comment repeats. Both the codec and pelwave::io need these.
namespace pelwave::detail {

constexpr std::string_view video_comment_start = "Video:";
constexpr std::string_view range_tag = "XCOLORRANGE=";
/// Ours: H.273's primaries, transfer and matrix, with commas between.
constexpr std::string_view code_points_tag = "XH273=";

struct TaggedColour {
    bool is_ycbcr = false;
    bool has_alpha = false;
    std::optional<bool> full_range = std::nullopt;
    std::optional<ColourDescription> colour = std::nullopt;
    bool is_matrix_assumed = false;
};

inline bool is_colour_tag(std::string_view tag) {
    return tag.starts_with(range_tag) || tag.starts_with(code_points_tag);
}

inline std::optional<ColourDescription> parse_code_points(std::string_view text) {
    std::uint8_t codes[3]{};
    for (std::uint8_t& code : codes) {
        const std::string_view digits = text.substr(0, text.find(','));
        const auto [end, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), code);
        if (problem != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
        text.remove_prefix(std::min(digits.size() + 1, text.size()));
    }
    return ColourDescription{ColourPrimaries{codes[0]}, TransferCurve{codes[1]}, MatrixCoefficients{codes[2]}};
}

inline TaggedColour tagged_colour(const std::string& tags) {
    TaggedColour found;
    bool is_mono = false;
    std::istringstream words(tags);
    for (std::string tag; words >> tag;) {
        for (const char* chroma : {"C411", "C420", "C422", "C444"}) found.is_ycbcr |= tag.starts_with(chroma);
        found.has_alpha |= tag == "C444alpha";
        is_mono |= tag.starts_with("Cmono");
        if (tag == "XCOLORRANGE=FULL" || tag == "XCOLORRANGE=LIMITED") found.full_range = tag.ends_with("FULL");
        if (tag.starts_with(code_points_tag)) found.colour = parse_code_points(tag.substr(code_points_tag.size()));
    }
    if (found.colour) {
        found.colour->full_range = found.full_range.value_or(true);
        found.is_ycbcr = found.colour->matrix != MatrixCoefficients::identity;
    } else if (found.full_range == false) {
        const MatrixCoefficients matrix = is_mono ? MatrixCoefficients::identity : MatrixCoefficients::bt709;
        found.colour = {ColourPrimaries::bt709, TransferCurve::bt709, matrix, false};
        found.is_ycbcr = found.is_matrix_assumed = !is_mono;
    }
    return found;
}

/// Of a tag such as F30000:1001, unless it is unknown.
inline std::optional<double> tagged_ratio(const std::string& tags, char letter) {
    std::istringstream words(tags);
    for (std::string tag; words >> tag;) {
        std::uint32_t above = 0, below = 0;
        const char* const end = tag.data() + tag.size();
        const char* const colon = std::from_chars(tag.data() + 1, end, above).ptr;
        if (colon != end) std::from_chars(colon + 1, end, below);
        if (tag[0] == letter && above > 0 && below > 0) return static_cast<double>(above) / below;
    }
    return std::nullopt;
}

/// Each tag comes after a space. Those that say so already stay as they are.
inline std::string with_colour_tags(const std::string& tags, const std::optional<ColourDescription>& colour) {
    if (tagged_colour(tags).colour == colour) return tags;
    std::string text;
    std::istringstream words(tags);
    for (std::string tag; words >> tag;) {
        // XYSCSS only repeats the chroma, and FFmpeg refuses a header of about a hundred bytes.
        if (!is_colour_tag(tag) && !tag.starts_with("XYSCSS=")) text += " " + tag;
    }
    text += fmt::format(" {}{}", range_tag, !colour || colour->full_range ? "FULL" : "LIMITED");
    if (!colour) return text;
    return fmt::format("{} {}{},{},{}", text, code_points_tag, static_cast<int>(colour->primaries),
                       static_cast<int>(colour->transfer), static_cast<int>(colour->matrix));
}

}  // namespace pelwave::detail
