#include "codec/colour/colour_recipe.hpp"

#include <algorithm>
#include <cmath>

#include "codec/colour/colour_table.hpp"
#include "codestream/colour_boxes.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

struct Affine {
    Matrix3 weights = diagonal({1, 1, 1});
    Vector3 offsets{};

    [[nodiscard]] Affine then(const Matrix3& matrix, double offset = 0) const {
        Affine both{product(matrix, weights), product(matrix, offsets)};
        for (double& sum : both.offsets) sum += offset;
        return both;
    }

    /// Makes a channel 0 at the code `zero`, and 1 more for each `span` codes.
    void set_codes(std::size_t channel, int bits, double zero, double span) {
        weights[channel][channel] = (std::ldexp(1, bits) - 1) / span;
        offsets[channel] = -zero / span;
    }

    [[nodiscard]] ColourMatrixRows rows() const {
        ColourMatrixRows all{};
        for (std::size_t i = 0; i < all.size(); ++i)
            all[i] = static_cast<float>(i % 4 < 3 ? weights[i / 4][i % 4] : offsets[i / 4]);
        return all;
    }

    bool operator==(const Affine&) const = default;
};

[[noreturn]] void refuse_colours(const std::string& name) {
    fail(ErrorKind::unsupported, "the colour space ({}) cannot be turned into sRGB or any other", name);
}

/// To R'G'B' of 0 to 1 (H.273, 8.3).
Affine video_decoding(const std::vector<ComponentInfo>& infos, std::size_t colours, const ColourDescription& colour) {
    const bool is_ycbcr = colour.matrix != MatrixCoefficients::identity;
    Affine signal;
    for (std::size_t c = 0; c < colours; ++c) {
        const double step = std::ldexp(1, infos[c].bits - 8);
        const bool is_chroma = is_ycbcr && c > 0;
        const double black = colour.full_range ? 0 : 16;
        // YCgCo's chroma is made of R'G'B' in their own range.
        const double video_span = is_chroma && colour.matrix != MatrixCoefficients{8} ? 224 : 219;
        signal.set_codes(c, infos[c].bits, (is_chroma ? 128 : black) * step,
                         colour.full_range ? 256 * step - 1 : video_span * step);
    }
    if (!is_ycbcr) return signal;
    const std::optional<Matrix3> to_rgb = ycbcr_to_rgb(colour.matrix);
    if (!to_rgb) refuse_colours(to_string(colour));
    return signal.then(*to_rgb);
}

/// To L*, a* and b* (T.801, M.11.7.4.1).
Affine lab_decoding(const std::vector<ComponentInfo>& infos, const LabParameters& parameters) {
    Affine lab;
    for (std::size_t c = 0; c < 3; ++c) {
        const int bits = infos[c].bits;
        const double zero = parameters[2 * c + 1] + (infos[c].is_signed ? std::ldexp(1, bits - 1) : 0);
        lab.set_codes(c, bits, zero, (std::ldexp(1, bits) - 1) / parameters[2 * c]);
    }
    return lab;
}

/// For the spaces that neither a description nor a profile states.
Affine enumerated_decoding(const Channels& channels, ColourRecipe& recipe) {
    const ColourLabel& label = channels.label;
    const Matrix3 negative = diagonal({-1, -1, -1});
    recipe.space = label.colours == 1 ? ColourSpace::grey : label.colours == 4 ? ColourSpace::cmyk : ColourSpace::rgb;
    if (label.enumerated == Enumerated::bi_level || label.enumerated == Enumerated::cmy)
        return Affine().then(negative, 1);
    if (label.enumerated == Enumerated::ycck) return video_decoding(channels.infos, 3, sycc_colour).then(negative, 1);
    if (!label.lab) refuse_colours(label.name);
    recipe.lab_white = label.lab->back() == illuminant_d65 ? d65_white : d50_white;
    constexpr Matrix3 to_roots{{{1 / 116.0, 1 / 500.0, 0}, {1 / 116.0, 0, 0}, {1 / 116.0, 0, -1 / 200.0}}};
    constexpr double scale = 1 / lab_root_span;
    return lab_decoding(channels.infos, *label.lab)
        .then(to_roots, 16 / 116.0 - least_lab_root)
        .then(diagonal({scale, scale, scale}));
}

/// Adds the way from R'G'B' to light, unless the output has the same.
void add_light(ColourDescription colour, ColourRecipe& recipe, Affine& matrix, std::vector<std::string>& warnings) {
    const ColourDescription& output = recipe.output.colour;
    if (!gamut_of(colour.primaries)) refuse_colours(to_string(colour));
    if (!display_curve(colour)) {
        warnings.push_back(
            fmt::format("the transfer curve is not undone, since it needs a grade ({})", to_string(colour)));
        colour.transfer = TransferCurve::srgb;
    }
    if (has_srgb_primaries(colour) || recipe.space == ColourSpace::grey) colour.primaries = ColourPrimaries::bt709;
    if (output.transfer == TransferCurve::srgb && is_shown_as_srgb(colour.transfer)) colour.transfer = output.transfer;
    const bool keeps_primaries = colour.primaries == output.primaries;
    if (keeps_primaries && colour.transfer == output.transfer && !recipe.output.is_float()) return;
    // A table clips light to white. X'Y'Z' needs that before the primaries change, or highlights would lose their hue.
    const bool clips_first = output.primaries == ColourPrimaries::xyz && !keeps_primaries && !recipe.output.is_float();
    recipe.is_linear = colour.transfer == TransferCurve::linear && !clips_first &&
                       (keeps_primaries || recipe.space != ColourSpace::grey);
    if (recipe.is_linear && !keeps_primaries) matrix = matrix.then(between(colour.primaries, output.primaries));
    if (!recipe.is_linear) recipe.colour = colour;
}

Affine described_decoding(const Channels& channels, bool is_cinema, ColourRecipe& recipe,
                          std::vector<std::string>& warnings) {
    const ColourLabel& label = channels.label;
    const std::vector<ComponentInfo>& infos = channels.infos;
    std::optional<ColourDescription> stated = label.colour;
    if (recipe.space == ColourSpace::unknown) {
        recipe.space = infos.size() < 3 ? ColourSpace::grey : ColourSpace::rgb;
        if (is_chroma_subsampled(infos)) {
            recipe.space = ColourSpace::sycc;
            warnings.emplace_back(
                "the file names no colour space, and is taken for sYCC since its chroma is subsampled");
        } else if (is_cinema && recipe.space == ColourSpace::rgb) {
            stated = cinema_colour;
        }
    }
    ColourDescription colour = stated.value_or(recipe.space == ColourSpace::sycc ? sycc_colour : ColourDescription());
    if (recipe.space == ColourSpace::sycc) recipe.space = ColourSpace::rgb;
    Affine matrix = video_decoding(infos, std::min(colour_count(recipe.space), 3), colour);
    if (!label.icc_profile.empty()) {
        if (can_apply(label.icc_profile, recipe.space)) {
            recipe.icc_profile = label.icc_profile;
            return matrix;
        }
        warnings.emplace_back("the ICC profile cannot be applied, and is passed over");
    }
    if (recipe.space == ColourSpace::cmyk) return matrix;
    // A distribution master of 16 bits has its 12 in the high ones, above zeros or above copies of them.
    const int spare_bits = infos[0].bits - recipe.output.bits;
    if (colour == cinema_colour && recipe.output.colour == cinema_colour && spare_bits > 0 && !infos[0].is_float) {
        const double step = std::ldexp(1, spare_bits);
        for (std::size_t c = 0; c < 3; ++c)
            matrix.set_codes(c, infos[0].bits, (step - 1) / 2, (std::ldexp(1, recipe.output.bits) - 1) * step);
    }
    // Floats are linear light, as in OpenEXR.
    if (infos[0].is_float && colour.transfer == TransferCurve::unspecified) colour.transfer = TransferCurve::linear;
    add_light(colour, recipe, matrix, warnings);
    return matrix;
}

}  // namespace

ColourRecipe colour_recipe(const Channels& channels, bool is_cinema, const OutputColour& output,
                           std::vector<std::string>& warnings) {
    const ColourSpace space = channels.label.space;
    ColourRecipe recipe{space, channels.alpha, output};
    const bool is_enumerated = space == ColourSpace::other || space == ColourSpace::lab;
    Affine matrix = is_enumerated ? enumerated_decoding(channels, recipe)
                                  : described_decoding(channels, is_cinema, recipe, warnings);
    if (is_enumerated && recipe.space != ColourSpace::cmyk && !recipe.lab_white)
        add_light({}, recipe, matrix, warnings);
    const bool is_srgb = has_srgb_primaries(output.colour) && output.colour.transfer == TransferCurve::srgb;
    if (recipe.space == ColourSpace::cmyk && !recipe.passes_through_light() && !is_srgb)
        fail(ErrorKind::unsupported, "inks without a profile can be turned only into sRGB");
    if (matrix != Affine()) recipe.matrix = matrix.rows();
    const auto spare = std::ssize(channels.infos) - colour_count(recipe.space);
    if (recipe.alpha == Alpha::none && channels.may_end_in_alpha && spare == 1) recipe.alpha = Alpha::straight;
    const ComponentInfo byte{channels.infos[0].extent, 8};
    recipe.keeps_values = (space == ColourSpace::rgb || space == ColourSpace::grey) && output == OutputColour() &&
                          !recipe.matrix && !recipe.passes_through_light() && recipe.alpha != Alpha::premultiplied &&
                          std::ranges::count(channels.infos, byte) == std::ssize(channels.infos);
    return recipe;
}

ColourMatrixRows code_matrix(const OutputColour& output) {
    const Affine from_codes = video_decoding(std::vector(3, ComponentInfo{{}, output.bits}), 3, output.colour);
    const double most = std::ldexp(1, output.bits) - 1;
    return Affine{.offsets = product(diagonal({-1, -1, -1}), from_codes.offsets)}
        .then(inverted(from_codes.weights))
        .then(diagonal({most, most, most}))
        .rows();
}

bool is_coded_as_icc_lab(const Channels& channels) {
    const Affine lab = lab_decoding(channels.infos, channels.label.lab.value_or(LabParameters()));
    for (std::size_t c = 0; c < 3; ++c) {
        const double least = lab.offsets[c];
        const double most = least + lab.weights[c][c];
        if (std::abs(least - (c == 0 ? 0 : -128)) > 1 || std::abs(most - (c == 0 ? 100 : 127)) > 1) return false;
    }
    return true;
}

}  // namespace pelwave::detail
