#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace pelwave::detail {

/// For values that are not negative.
template <typename Integer>
constexpr Integer divide_up(Integer value, std::type_identity_t<Integer> divisor) {
    return (value + divisor - 1) / divisor;
}

template <typename Integer>
constexpr Integer round_up(Integer value, std::type_identity_t<Integer> multiple) {
    return divide_up(value, multiple) * multiple;
}

/// The ceiling of value / 2^shift, for negative values too.
constexpr std::int64_t shift_up(std::int64_t value, int shift) {
    return -(-value >> shift);
}

constexpr int bit_length(std::uint64_t value) {
    return 64 - std::countl_zero(value);
}

constexpr int floor_log2(std::uint64_t value) {
    return bit_length(value) - 1;
}

}  // namespace pelwave::detail
