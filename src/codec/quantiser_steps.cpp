#include "codec/quantiser_steps.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "support/band_order.hpp"

namespace pelwave::detail {

namespace {

/// The L2 norm of the 9/7 synthesis in one direction. Each level beyond the table multiplies it by the root of 2.
double line_gain(int level, bool high_pass) {
    constexpr std::array low{1.0, 1.4021, 2.0304, 2.9012, 4.1153, 5.8245, 8.2388};
    constexpr std::array high{1.0, 1.4425, 1.9669, 2.8839, 4.1475, 5.8946, 8.3472};
    const int listed = std::min(level, 6);
    return (high_pass ? high : low).at(listed) * std::pow(std::numbers::sqrt2, level - listed);
}

double band_gain(int levels, int band) {
    const int level = band_level(levels, band);
    return line_gain(level, (band_orientation(band) & 1) != 0) * line_gain(level, band_orientation(band) >= 2);
}

/// The eye's sensitivity to a band. Subsampling by two makes a band one level coarser in that direction.
double visual_weight(ColourRole role, SizeLog2 spacing, int levels, int band) {
    // By role and level: HL and LH, then HH.
    constexpr double weights[3][5][2] = {
        {{.2758, .0901}, {.8378, .7018}, {1, 1}, {1, 1}, {1, 1}},
        {{.0863, .0263}, {.2564, .1362}, {.4691, .3346}, {.6523, .5444}, {.7797, .7078}},
        {{.1835, .0773}, {.4130, .2598}, {.6464, .5040}, {.8254, .7220}, {.9424, .8769}},
    };
    const int orientation = band_orientation(band);
    const int both_ways = std::min(spacing.width, spacing.height);
    const int level =
        band_level(levels, band) + std::array{0, spacing.width, spacing.height, both_ways}.at(orientation);
    if (band == 0 || level > 5) return 1;
    const bool is_diagonal = orientation == 3 && spacing.width == spacing.height;
    return weights[static_cast<int>(role)][level - 1][is_diagonal ? 1 : 0];
}

/// The nearest step that can be signalled: 2^-exponent * (1 + mantissa / 2048).
QuantiserStep signalled(double step) {
    // Common decoders hold no more bit-planes, and floats have long run out of precision there.
    constexpr int finest_exponent = 29;
    const double bounded = std::clamp(step, std::ldexp(1.0, -finest_exponent), 4095.0 / 2048);
    const int exponent = -std::ilogb(bounded);
    return {exponent, std::min(static_cast<int>(std::lround(std::ldexp(bounded, exponent + 11))) - 2048, 2047)};
}

/// One guard bit is enough: the 9/7 never doubles a band's nominal range.
template <typename StepOf>
Quantisation expounded(int levels, StepOf step_of) {
    Quantisation quantisation{Quantisation::Style::expounded, 1};
    for (int band = 0; band < band_count(levels); ++band) {
        quantisation.steps.push_back(signalled(step_of(band) / band_gain(levels, band)));
    }
    return quantisation;
}

}  // namespace

Quantisation lossless_quantisation(int bits, int levels) {
    // The 5/3 grows LL by less than 3, HL and LH by 5 and HH by 8.3, which two guard bits cover.
    // Rounding needs room of its own in shallow samples.
    Quantisation quantisation{Quantisation::Style::none, 2};
    for (int band = 0; band < band_count(levels); ++band) {
        quantisation.steps.push_back({std::max(bits, 4) + band_gain_bits(band), 0});
    }
    return quantisation;
}

Quantisation flat_quantisation(double step, int levels) {
    return expounded(levels, [&](int) { return step; });
}

Quantisation weighted_quantisation(int quality, int bits, int levels, ColourRole role, SizeLog2 spacing) {
    const double scale = quality < 50 ? 50.0 / quality : 2 - quality / 50.0;
    // The weights fade out between qualities 65 and 97.
    const double weighting = quality >= 97 ? 0 : std::min(std::log(scale / 0.06) / std::log(0.7 / 0.06), 1.0);
    const double reference = 0.1 * std::pow(0.4, weighting) * scale + std::ldexp(1 / std::numbers::sqrt2, -bits);
    const double colour_gain = std::array{1.7321, 1.8051, 1.5734}.at(static_cast<std::size_t>(role)) / 1.7321;
    // An error in a subsampled component reaches several pixels.
    const double spacing_gain = std::pow(std::numbers::sqrt2, spacing.width + spacing.height);
    return expounded(levels, [&](int band) {
        return reference /
               (std::pow(visual_weight(role, spacing, levels, band), weighting) * colour_gain * spacing_gain);
    });
}

}  // namespace pelwave::detail
