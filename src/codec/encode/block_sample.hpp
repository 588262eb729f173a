#pragma once

#include <cstdint>

namespace pelwave::detail {

/// A number from 0 to 1 for a block's number in the layout. The blocks below any bound are spread evenly over the
/// bands.
inline float lot_of(std::uint32_t block) {
    constexpr std::uint32_t fraction_of_root_two = 0x6A09E667;
    return static_cast<float>(block * fraction_of_root_two >> 8) / (1 << 24);
}

/// The blocks that stand for a large picture in rate control's first try.
inline bool is_in_sample(std::uint32_t block) {
    return lot_of(block) < 0.125F;
}

}  // namespace pelwave::detail
