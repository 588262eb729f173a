#pragma once

// Sub-bands are numbered as a codestream lists them: LL, then HL, LH and HH from the coarsest level to the finest.
namespace pelwave::detail {

constexpr int max_levels = 32;

constexpr int band_count(int levels) {
    return 3 * levels + 1;
}

constexpr int band_index(int levels, int level, int orientation) {
    return 3 * (levels - level) + orientation;
}

constexpr int band_level(int levels, int band) {
    return band == 0 ? levels : levels - (band - 1) / 3;
}

constexpr int band_orientation(int band) {
    return band == 0 ? 0 : (band - 1) % 3 + 1;
}

/// The bits that the analysis filters add to a band's nominal range.
constexpr int band_gain_bits(int band) {
    return (band_orientation(band) + 1) / 2;
}

}  // namespace pelwave::detail
