#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <pelwave/inspect.hpp>

namespace pelwave::detail {

/// The enumerated colour spaces (T.801, table M.25).
enum class Enumerated : std::uint8_t {
    bi_level = 0,
    ycbcr1 = 1,
    ycbcr2 = 3,
    ycbcr3 = 4,
    photo_ycc = 9,
    cmy = 11,
    cmyk = 12,
    ycck = 13,
    lab = 14,
    bi_level2 = 15,
    srgb = 16,
    grey = 17,
    sycc = 18,
    jab = 19,
    esrgb = 20,
    romm = 21,
    ypbpr_1125 = 22,
    ypbpr_1250 = 23,
    esycc = 24,
    scrgb = 25,
    scrgb_grey = 26,
};

/// The range and the offset of L*, of a* and of b*, and then the illuminant (T.801, M.11.7.4.1).
using LabParameters = std::array<std::uint32_t, 7>;

/// What one colour specification box says.
struct ColourLabel {
    ColourSpace space = ColourSpace::unknown;
    std::string name{};
    /// The channels that it needs, or 0 if it does not tell.
    int colours = 0;
    std::optional<ColourDescription> colour = std::nullopt;
    std::vector<std::uint8_t> icc_profile{};
    std::optional<Enumerated> enumerated = std::nullopt;
    std::optional<LabParameters> lab = std::nullopt;
    int precedence = 0;
    /// From 1 for exact to 4 for poor.
    int approximation = 1;
    /// Why it is true of no picture; or empty.
    std::string fault{};
};

struct HeaderLabels {
    std::vector<ColourLabel> colours{};
    /// As `ComponentSize::depth_code` gives them: one for all components, or one for each.
    std::vector<int> depths{};
};

/// Only Y'CbCr is stored so.
inline bool is_chroma_subsampled(const std::vector<ComponentInfo>& channels) {
    if (channels.size() < 3 || channels[1].subsampling != channels[2].subsampling) return false;
    return channels[1].subsampling.pixels() > channels[0].subsampling.pixels();
}

}  // namespace pelwave::detail
