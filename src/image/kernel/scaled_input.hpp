#pragma once

#include <array>

#include <pelwave/geometry.hpp>

namespace pelwave::detail {

/// An input of twice or half the outputs' size along x or y. It is read within a pixel of the place that a call's own
/// scales to, so it can be loaded as a halo is.
struct ScaledInput {
    /// Among the kernel's pictures.
    std::size_t index = 0;
    /// By axis: 1 for twice the size, -1 for half.
    std::array<int, 2> shifts{};

    [[nodiscard]] bool exists() const { return shifts != std::array{0, 0}; }
    [[nodiscard]] int shift(std::size_t picture, int axis) const { return picture == index ? shifts.at(axis) : 0; }
    [[nodiscard]] std::int64_t scaled(std::size_t picture, int axis, std::int64_t place) const {
        return shift(picture, axis) >= 0 ? place << shift(picture, axis) : place >> 1;
    }

    [[nodiscard]] Region reach(Region piece) const {
        for (int axis = 0; axis < 2; ++axis) {
            piece[axis] = {scaled(index, axis, piece[axis].begin) - 1, scaled(index, axis, piece[axis].end) + 2};
        }
        return piece;
    }
};

}  // namespace pelwave::detail
