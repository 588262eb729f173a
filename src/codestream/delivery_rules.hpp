#pragma once

#include <array>
#include <cmath>

#include <pelwave/profile_check.hpp>

#include "codestream/parameters.hpp"

// The limits that cinema and IMF set, for the encoder and for `check_profile`.
namespace pelwave::detail {

/// Some cinema servers fail on smaller frames.
constexpr std::uint64_t least_cinema_bytes = 16384;

/// Of a frame. Slower films get no more than those at 24 frames a second, and 29.97 plays as 30.
inline std::uint64_t cinema_bytes(int megabits_a_second, std::optional<double> fps) {
    return static_cast<std::uint64_t>(megabits_a_second * 125'000 / std::max(std::ceil(fps.value_or(24)), 24.0));
}

constexpr int most_cinema_megabits = 250, most_component_megabits = 200, usual_cinema_megabits = 230;

/// What IMF's main levels allow, from level 1 on (T.800, table A.53).
inline constexpr std::array imf_megasamples{65, 130, 195, 260, 520, 1200, 2400, 4800, 9600, 19200, 38400};

constexpr int highest_imf_sublevel(int main_level) {
    return std::max(1, main_level - 2);
}

inline std::uint64_t imf_frame_bytes(int sublevel, double fps) {
    return static_cast<std::uint64_t>(static_cast<double>(12'500'000LL << sublevel) / fps);
}

/// For HTJ2K in App 2E: the most wavelet levels, and the most magnitude bit-planes.
constexpr int most_imf_ht_levels(Extent extent) {
    const std::size_t side = std::max(extent.width, extent.height);
    return side <= 2048 ? 5 : side <= 4096 ? 6 : 7;
}

constexpr int most_imf_ht_planes(int bits, bool reversible, bool colour_transform, int levels) {
    if (reversible) return bits + 3 + (colour_transform ? 1 : 0) + (levels > 5 ? 1 : 0);
    return bits + 1 + (colour_transform && bits > 10 ? 1 : 0);
}

/// The rules that a cinema frame breaks by its size alone.
std::vector<std::string> cinema_size_faults(std::uint64_t bytes, std::optional<double> fps);

}  // namespace pelwave::detail
