#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include <pelwave/colour_description.hpp>

namespace pelwave::detail {

/// The x and y of white, red, green and blue.
using Chromaticities = std::array<double, 8>;

struct KnownPrimaries {
    ColourPrimaries code;
    Chromaticities chromaticities;
};

/// From H.273, table 2.
constexpr std::array<KnownPrimaries, 7> known_primaries{{
    {ColourPrimaries::bt709, {0.3127, 0.3290, 0.640, 0.330, 0.300, 0.600, 0.150, 0.060}},
    {ColourPrimaries::bt601_625, {0.3127, 0.3290, 0.640, 0.330, 0.290, 0.600, 0.150, 0.060}},
    {ColourPrimaries::bt601_525, {0.3127, 0.3290, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070}},
    {ColourPrimaries::bt2020, {0.3127, 0.3290, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046}},
    {ColourPrimaries::xyz, {1 / 3.0, 1 / 3.0, 1, 0, 0, 1, 0, 0}},
    {ColourPrimaries::dci_p3, {0.314, 0.351, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060}},
    {ColourPrimaries::p3_d65, {0.3127, 0.3290, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060}},
}};

inline std::optional<Chromaticities> chromaticities_of(ColourPrimaries primaries) {
    const auto* found = std::ranges::find(known_primaries, primaries, &KnownPrimaries::code);
    return found != known_primaries.end() ? std::optional(found->chromaticities) : std::nullopt;
}

/// Files round them, or take them from a profile that has.
inline std::optional<ColourPrimaries> primaries_at(const Chromaticities& stated) {
    const auto is_near = [](double a, double b) { return std::abs(a - b) < 0.0045; };
    for (const auto& [code, chromaticities] : known_primaries) {
        if (std::ranges::equal(stated, chromaticities, is_near)) return code;
    }
    return std::nullopt;
}

}  // namespace pelwave::detail
