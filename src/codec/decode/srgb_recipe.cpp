#include "codec/decode/srgb_recipe.hpp"

#include <algorithm>
#include <cmath>

#include "codec/decode/colour_table.hpp"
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

    bool operator==(const Affine&) const = default;
};

[[noreturn]] void refuse_colours(const std::string& name, std::string_view reason = "") {
    fail(ErrorKind::unsupported, "the colour space ({}) cannot be turned into sRGB{}; decode without colours=srgb",
         name, reason);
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
Affine enumerated_decoding(const Channels& channels, SrgbRecipe& srgb) {
    const ColourLabel& label = channels.label;
    const Matrix3 negative = diagonal({-1, -1, -1});
    srgb.space = label.colours == 1 ? ColourSpace::grey : label.colours == 4 ? ColourSpace::cmyk : ColourSpace::rgb;
    if (label.enumerated == Enumerated::bi_level || label.enumerated == Enumerated::cmy)
        return Affine().then(negative, 1);
    if (label.enumerated == Enumerated::ycck) return video_decoding(channels.infos, 3, sycc_colour).then(negative, 1);
    if (!label.lab) refuse_colours(label.name);
    srgb.lab_white = label.lab->back() == illuminant_d65 ? d65_white : d50_white;
    constexpr Matrix3 to_roots{{{1 / 116.0, 1 / 500.0, 0}, {1 / 116.0, 0, 0}, {1 / 116.0, 0, -1 / 200.0}}};
    constexpr double scale = 1 / lab_root_span;
    return lab_decoding(channels.infos, *label.lab)
        .then(to_roots, 16 / 116.0 - least_lab_root)
        .then(diagonal({scale, scale, scale}));
}

/// Adds the way from R'G'B' to light, unless that is sRGB's own.
void add_light(ColourDescription colour, SrgbRecipe& srgb, Affine& matrix, std::vector<std::string>& warnings) {
    if (is_hdr(colour.transfer)) refuse_colours(to_string(colour), ", since HDR needs tone mapping");
    const std::optional<Gamut> gamut = gamut_of(colour.primaries);
    if (!gamut) refuse_colours(to_string(colour));
    if (!display_curve(colour)) {
        warnings.push_back(
            fmt::format("the transfer curve is not undone, since it needs a grade ({})", to_string(colour)));
        colour.transfer = TransferCurve::srgb;
    }
    const bool keeps_primaries = has_srgb_primaries(colour) || srgb.space == ColourSpace::grey;
    // A table would clip floats before their primaries change.
    srgb.is_linear = colour.transfer == TransferCurve::linear;
    if (srgb.is_linear && !keeps_primaries) matrix = matrix.then(to_linear_srgb(*gamut));
    if (!srgb.is_linear && !(keeps_primaries && is_shown_as_srgb(colour.transfer))) srgb.colour = colour;
}

Affine described_decoding(const Channels& channels, bool is_cinema, SrgbRecipe& srgb,
                          std::vector<std::string>& warnings) {
    const ColourLabel& label = channels.label;
    const std::vector<ComponentInfo>& infos = channels.infos;
    std::optional<ColourDescription> stated = label.colour;
    if (srgb.space == ColourSpace::unknown) {
        srgb.space = infos.size() < 3 ? ColourSpace::grey : ColourSpace::rgb;
        if (is_chroma_subsampled(infos)) {
            srgb.space = ColourSpace::sycc;
            warnings.emplace_back(
                "the file names no colour space, and is taken for sYCC since its chroma is subsampled");
        } else if (is_cinema && srgb.space == ColourSpace::rgb) {
            stated = cinema_colour;
        }
    }
    ColourDescription colour = stated.value_or(srgb.space == ColourSpace::sycc ? sycc_colour : ColourDescription());
    if (srgb.space == ColourSpace::sycc) srgb.space = ColourSpace::rgb;
    Affine matrix = video_decoding(infos, std::min(colour_count(srgb.space), 3), colour);
    if (!label.icc_profile.empty()) {
        if (can_apply(label.icc_profile, srgb.space)) {
            srgb.icc_profile = label.icc_profile;
            return matrix;
        }
        warnings.emplace_back("the ICC profile cannot be applied, and is passed over");
    }
    if (srgb.space == ColourSpace::cmyk) return matrix;
    // Floats are linear light, as in OpenEXR.
    if (infos[0].is_float && colour.transfer == TransferCurve::unspecified) colour.transfer = TransferCurve::linear;
    add_light(colour, srgb, matrix, warnings);
    return matrix;
}

}  // namespace

SrgbRecipe srgb_recipe(const Channels& channels, bool is_cinema, std::vector<std::string>& warnings) {
    const ColourSpace space = channels.label.space;
    SrgbRecipe srgb{space, channels.alpha};
    const Affine matrix = space == ColourSpace::other || space == ColourSpace::lab
                              ? enumerated_decoding(channels, srgb)
                              : described_decoding(channels, is_cinema, srgb, warnings);
    if (matrix != Affine()) {
        std::array<float, 12>& rows = srgb.matrix.emplace();
        for (std::size_t i = 0; i < rows.size(); ++i)
            rows[i] = static_cast<float>(i % 4 < 3 ? matrix.weights[i / 4][i % 4] : matrix.offsets[i / 4]);
    }
    const auto spare = std::ssize(channels.infos) - colour_count(srgb.space);
    if (srgb.alpha == Alpha::none && channels.may_end_in_alpha && spare == 1) srgb.alpha = Alpha::straight;
    const ComponentInfo byte{channels.infos[0].extent, 8};
    srgb.keeps_values = (space == ColourSpace::rgb || space == ColourSpace::grey) && !srgb.matrix && !srgb.is_linear &&
                        !srgb.needs_table() && srgb.alpha != Alpha::premultiplied &&
                        std::ranges::count(channels.infos, byte) == std::ssize(channels.infos);
    return srgb;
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
