#pragma once

#include "codestream/channels.hpp"
#include "colour/colorimetry.hpp"

namespace pelwave::detail {

/// Lab's three cube roots reach a table as 0 to 1 for this range, which holds them for any a* and b* within ±128.
constexpr double least_lab_root = -0.55;
constexpr double lab_root_span = 2.25;

/// The way from the first channels to sRGB: a matrix, and then a table of light or nothing more.
struct SrgbRecipe {
    /// After the matrix: grey, RGB or CMYK.
    ColourSpace space = ColourSpace::rgb;
    Alpha alpha = Alpha::none;
    /// For samples whose whole range is 0 to 1: three rows of three weights and an offset. It undoes a video range and
    /// Y'CbCr, or changes the primaries of linear light.
    std::optional<std::array<float, 12>> matrix = std::nullopt;
    bool is_linear = false;
    /// At most one of these three says what the table holds.
    std::vector<std::uint8_t> icc_profile{};
    std::optional<ColourDescription> colour = std::nullopt;
    std::optional<Vector3> lab_white = std::nullopt;
    /// Whether the channels are marked as 8-bit sRGB or its grey already.
    bool keeps_values = false;
    /// For each output, which of red, green, blue and alpha it is.
    std::vector<int> picks{};

    [[nodiscard]] bool needs_table() const { return !icc_profile.empty() || colour || lab_white; }
    bool operator==(const SrgbRecipe&) const = default;
};

/// All but the picks. Throws, naming them, for colours that it cannot convert.
SrgbRecipe srgb_recipe(const Channels& channels, bool is_cinema, std::vector<std::string>& warnings);

/// For channels of Lab: whether their ranges are those that `ColourSpace::lab` stands for, within an 8-bit step.
bool is_coded_as_icc_lab(const Channels& channels);

}  // namespace pelwave::detail
