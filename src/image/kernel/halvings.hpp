#pragma once

#include <algorithm>
#include <array>
#include <map>

#include <pelwave/geometry.hpp>

namespace pelwave::detail {

/// The pictures of a kernel that have fewer pixels than it has calls, as chroma does. Such an input is read within a
/// pixel of a call's own place, so it can be loaded as a halo is. Such an output takes the first call of each block.
struct Halvings {
    /// By the picture's index, along x and y.
    std::map<std::size_t, std::array<int, 2>> counts{};

    [[nodiscard]] int of(std::size_t picture, int axis) const {
        return counts.contains(picture) ? counts.at(picture).at(axis) : 0;
    }

    [[nodiscard]] int most(int axis) const {
        int most = 0;
        for (const auto& [picture, own] : counts) most = std::max(most, own.at(axis));
        return most;
    }

    /// The picture's pixels whose first calls lie in a piece.
    [[nodiscard]] Region own_part(std::size_t picture, Region piece) const {
        for (int axis = 0; axis < 2; ++axis) {
            const int shift = of(picture, axis);
            piece[axis] = {-(-piece[axis].begin >> shift), -(-piece[axis].end >> shift)};
        }
        return piece;
    }

    /// What a piece reads of an input.
    [[nodiscard]] Region reach(std::size_t picture, Region piece) const {
        for (int axis = 0; axis < 2; ++axis) {
            const int shift = of(picture, axis);
            piece[axis] = {(piece[axis].begin >> shift) - 1, (piece[axis].end >> shift) + 2};
        }
        return piece;
    }
};

}  // namespace pelwave::detail
