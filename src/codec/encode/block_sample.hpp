#pragma once

#include <cstdint>

namespace pelwave::detail {

/// As fractions of 2^32. The numbers that one of them spreads are unrelated to the other's.
constexpr std::uint32_t fraction_of_root_two = 0x6A09E667, fraction_of_golden_ratio = 0x9E3779B9;

/// Numbers from 0 to 1 that stay evenly spread, however many of them are taken.
inline float spread(std::uint32_t index, std::uint32_t fraction) {
    return static_cast<float>(index * fraction >> 8) / (1 << 24);
}

/// For a block's number in the layout. The blocks below any bound are spread evenly over the bands.
inline float lot_of(std::uint32_t block) {
    return spread(block, fraction_of_root_two);
}

/// The blocks that stand for a large picture in rate control's first try.
inline bool is_in_sample(std::uint32_t block) {
    return lot_of(block) < 0.125F;
}

}  // namespace pelwave::detail
