#include "codec/encode/quantiser_steps.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "support/band_order.hpp"

namespace pelwave::detail {

namespace {

/// The L2 norm of the synthesis in one direction. Each level beyond the table multiplies it by the root of 2.
double line_gain(int level, bool high_pass, bool reversible) {
    // By wavelet, pass and level. Those of the 9/7 count the bit that a high-pass band's range gains.
    constexpr double gains[2][2][7] = {
        {{1, 1.4021, 2.0304, 2.9012, 4.1153, 5.8245, 8.2388}, {1, 1.4425, 1.9669, 2.8839, 4.1475, 5.8946, 8.3472}},
        {{1, 1.2247, 1.6583, 2.3184, 3.2692, 4.6199, 6.5323}, {1, 0.8478, 0.9601, 1.2593, 1.7444, 2.4539, 3.4657}},
    };
    const int listed = std::min(level, 6);
    return gains[reversible ? 1 : 0][high_pass ? 1 : 0][listed] * std::pow(std::numbers::sqrt2, level - listed);
}

/// Common decoders hold no more bit-planes, and floats have long run out of precision there.
constexpr int finest_exponent = 29;

/// By role and level: HL and LH, then HH.
using WeightTable = double[3][5][2];

/// Those of a Qfactor.
constexpr WeightTable contrast_sensitivity = {
    {{.2758, .0901}, {.8378, .7018}, {1, 1}, {1, 1}, {1, 1}},
    {{.0863, .0263}, {.2564, .1362}, {.4691, .3346}, {.6523, .5444}, {.7797, .7078}},
    {{.1835, .0773}, {.4130, .2598}, {.6464, .5040}, {.8254, .7220}, {.9424, .8769}},
};

/// Fitted to the SSIMULACRA2 of photographs from 0.33 to 1.3 bits a pixel, and smoothed.
constexpr WeightTable fitted_sensitivity = {
    {{.26, .19}, {.51, .39}, {.73, .61}, {.96, .85}, {1, .95}},
    {{.10, .04}, {.15, .06}, {.27, .14}, {.48, .32}, {.57, .46}},
    {{.10, .04}, {.16, .07}, {.27, .14}, {.37, .24}, {.52, .42}},
};

/// The eye's sensitivity to a band. Subsampling by two makes a band one level coarser in that direction.
double weight_in(const WeightTable& weights, ColourRole role, SizeLog2 spacing, int levels, int band) {
    const int orientation = band_orientation(band);
    const int both_ways = std::min(spacing.width, spacing.height);
    const int level =
        band_level(levels, band) + std::array{0, spacing.width, spacing.height, both_ways}.at(orientation);
    if (band == 0 || level > 5) return 1;
    const bool is_diagonal = orientation == 3 && spacing.width == spacing.height;
    return weights[static_cast<int>(role)][level - 1][is_diagonal ? 1 : 0];
}

/// One guard bit is enough: the 9/7 never doubles a band's nominal range.
template <typename StepOf>
Quantisation expounded(int levels, StepOf step_of) {
    Quantisation quantisation{Quantisation::Style::expounded, 1};
    for (int band = 0; band < band_count(levels); ++band) {
        quantisation.steps.push_back(signalled_step(step_of(band) / band_gain(levels, band)));
    }
    return quantisation;
}

}  // namespace

double band_gain(int levels, int band, bool reversible) {
    const int level = band_level(levels, band);
    const int orientation = band_orientation(band);
    return line_gain(level, (orientation & 1) != 0, reversible) * line_gain(level, orientation >= 2, reversible);
}

QuantiserStep signalled_step(double step) {
    const double bounded = std::clamp(step, std::ldexp(1.0, -finest_exponent), 4095.0 / 2048);
    const int exponent = -std::ilogb(bounded);
    return {exponent, std::min(static_cast<int>(std::lround(std::ldexp(bounded, exponent + 11))) - 2048, 2047)};
}

Quantisation lossless_quantisation(int bits, int levels) {
    // The 5/3 grows LL by less than 3, HL and LH by 5 and HH by 8.3, which two guard bits cover.
    // Rounding needs room of its own in shallow samples.
    // Exponents end at 31, so more guard bits stand in for those of the deepest samples.
    const int excess = std::max(bits + 2 - 31, 0);
    Quantisation quantisation{Quantisation::Style::none, 2 + excess};
    for (int band = 0; band < band_count(levels); ++band) {
        quantisation.steps.push_back({std::max(bits, 4) + band_gain_bits(band) - excess, 0});
    }
    return quantisation;
}

Quantisation flat_quantisation(double step, int levels) {
    return expounded(levels, [&](int) { return step; });
}

Quantisation finest_quantisation(double step, int levels) {
    // Indices of 16 bits hold 15 planes at no more cost than fewer.
    int exponent = 15;
    for (const QuantiserStep& needed : flat_quantisation(step, levels).steps) {
        exponent = std::max(exponent, needed.exponent);
    }
    return {Quantisation::Style::expounded, 1, std::vector<QuantiserStep>(band_count(levels), {exponent, 0})};
}

double fraction_of(QuantiserStep step) {
    return std::ldexp(1 + step.mantissa / 2048.0, -step.exponent);
}

double index_error(const ComponentParameters& component, int bits, int band) {
    const ComponentCoding& coding = component.coding;
    return band_gain(coding.levels, band, coding.reversible) *
           (coding.reversible ? std::ldexp(1, -bits) : fraction_of(component.quantisation.step(band)));
}

double colour_gain(ColourRole role, bool reversible) {
    constexpr double gains[2][3] = {{1.7321, 1.8051, 1.5734}, {1.7321, 0.8292, 0.8292}};
    return gains[reversible ? 1 : 0][static_cast<int>(role)];
}

double visual_weight(ColourRole role, SizeLog2 spacing, int levels, int band) {
    const double weight = weight_in(fitted_sensitivity, role, spacing, levels, band);
    // An error in a subsampled component reaches several pixels.
    return std::min(weight, role == ColourRole::luma ? 1 : 0.7) *
           std::pow(std::numbers::sqrt2, spacing.width + spacing.height);
}

Quantisation weighted_quantisation(int quality, int bits, int levels, ColourRole role, SizeLog2 spacing) {
    const double scale = quality < 50 ? 50.0 / quality : 2 - quality / 50.0;
    // The weights fade out between qualities 65 and 97.
    const double weighting = quality >= 97 ? 0 : std::min(std::log(scale / 0.06) / std::log(0.7 / 0.06), 1.0);
    const double reference = 0.1 * std::pow(0.4, weighting) * scale + std::ldexp(1 / std::numbers::sqrt2, -bits);
    const double role_gain = colour_gain(role, false) / colour_gain(ColourRole::luma, false);
    // An error in a subsampled component reaches several pixels.
    const double spacing_gain = std::pow(std::numbers::sqrt2, spacing.width + spacing.height);
    return expounded(levels, [&](int band) {
        return reference / (std::pow(weight_in(contrast_sensitivity, role, spacing, levels, band), weighting) *
                            role_gain * spacing_gain);
    });
}

}  // namespace pelwave::detail
