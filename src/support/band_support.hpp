#pragma once

#include <vector>

#include "support/band_order.hpp"
#include "support/rect.hpp"

// Which coefficients a window of a picture is made from.
namespace pelwave::detail {

/// The samples whose coefficients one level of synthesis reads for a window.
inline Rect level_support(const Rect& window, const Rect& whole, bool reversible) {
    return window.empty() ? Rect{} : whole.intersect(window.widened(reversible ? 2 : 4));
}

/// By band.
inline std::vector<Rect> band_supports(Rect window, Rect whole, int levels, bool reversible) {
    std::vector<Rect> supports(band_count(levels));
    for (int level = 1; level <= levels; ++level) {
        const Rect read = level_support(window, whole, reversible);
        for (int orientation = 1; orientation < 4; ++orientation) {
            supports[band_index(levels, level, orientation)] = read.band(1, orientation);
        }
        window = read.band(1);
        whole = whole.band(1);
    }
    supports[0] = window;
    return supports;
}

}  // namespace pelwave::detail
