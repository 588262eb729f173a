#pragma once

#include "codestream/channels.hpp"
#include "colour/colorimetry.hpp"

namespace pelwave::detail {

/// Lab's three cube roots reach a table as 0 to 1 for this range, which holds them for any a* and b* within ±128.
constexpr double least_lab_root = -0.55;
constexpr double lab_root_span = 2.25;

/// What a finished picture is given in.
struct OutputColour {
    ColourDescription colour{ColourPrimaries::bt709, TransferCurve::srgb};
    int bits = 8;

    /// Linear light comes as floats, and is not clipped.
    [[nodiscard]] bool is_float() const { return colour.transfer == TransferCurve::linear; }
    bool operator==(const OutputColour&) const = default;
};

/// Three rows of three weights and an offset.
using ColourMatrixRows = std::array<float, 12>;

/// The way from the first channels to an output's colours: a matrix, and then through linear light or straight on.
struct ColourRecipe {
    /// After the matrix: grey, RGB or CMYK.
    ColourSpace space = ColourSpace::rgb;
    Alpha alpha = Alpha::none;
    OutputColour output{};
    /// For samples whose whole range is 0 to 1. It undoes a video range and Y'CbCr, or changes the primaries of linear
    /// light.
    std::optional<ColourMatrixRows> matrix = std::nullopt;
    bool is_linear = false;
    /// At most one of these three says what the table holds.
    std::vector<std::uint8_t> icc_profile{};
    std::optional<ColourDescription> colour = std::nullopt;
    std::optional<Vector3> lab_white = std::nullopt;
    /// Whether the channels are marked as 8-bit sRGB or its grey already.
    bool keeps_values = false;
    /// For each output, which of red, green, blue and alpha it is.
    std::vector<int> picks{};

    [[nodiscard]] bool passes_through_light() const { return is_linear || !icc_profile.empty() || colour || lab_white; }
    bool operator==(const ColourRecipe&) const = default;
};

/// All but the picks. Throws, naming them, for colours that it cannot convert.
ColourRecipe colour_recipe(const Channels& channels, bool is_cinema, const OutputColour& output,
                           std::vector<std::string>& warnings);

/// From R'G'B' of 0 to 1 to the output's codes.
ColourMatrixRows code_matrix(const OutputColour& output);

/// For channels of Lab: whether their ranges are those that `ColourSpace::lab` stands for, within an 8-bit step.
bool is_coded_as_icc_lab(const Channels& channels);

}  // namespace pelwave::detail
