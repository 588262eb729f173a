#pragma once

#include <algorithm>
#include <cstdint>

#include <pelwave/geometry.hpp>

#include "support/arithmetic.hpp"

namespace pelwave::detail {

/// An area in absolute coordinates; x1 and y1 lie just outside it.
struct Rect {
    std::int64_t x0 = 0;
    std::int64_t y0 = 0;
    std::int64_t x1 = 0;
    std::int64_t y1 = 0;

    [[nodiscard]] std::int64_t width() const { return x1 - x0; }
    [[nodiscard]] std::int64_t height() const { return y1 - y0; }
    [[nodiscard]] bool empty() const { return x1 <= x0 || y1 <= y0; }
    [[nodiscard]] Extent extent() const {
        return {static_cast<std::size_t>(width()), static_cast<std::size_t>(height())};
    }
    bool operator==(const Rect&) const = default;

    [[nodiscard]] Rect intersect(const Rect& other) const {
        return {std::max(x0, other.x0), std::max(y0, other.y0), std::min(x1, other.x1), std::min(y1, other.y1)};
    }

    /// The smallest area that holds both.
    [[nodiscard]] Rect join(const Rect& other) const {
        if (empty() || other.empty()) return empty() ? other : *this;
        return {std::min(x0, other.x0), std::min(y0, other.y0), std::max(x1, other.x1), std::max(y1, other.y1)};
    }

    [[nodiscard]] Rect widened(std::int64_t margin) const {
        return {x0 - margin, y0 - margin, x1 + margin, y1 + margin};
    }

    /// The samples of a component that has one at every dx-th column and dy-th row.
    [[nodiscard]] Rect subsampled(int dx, int dy) const {
        return {divide_up(x0, dx), divide_up(y0, dy), divide_up(x1, dx), divide_up(y1, dy)};
    }

    /// A sub-band after `level` wavelet levels (T.800, B-15). Bits 0 and 1 of `orientation`: high-pass across, down.
    [[nodiscard]] Rect band(int level, int orientation = 0) const {
        const std::int64_t half = (std::int64_t{1} << level) >> 1;
        const std::int64_t left = (orientation & 1) * half;
        const std::int64_t up = (orientation >> 1) * half;
        return {shift_up(x0 - left, level), shift_up(y0 - up, level), shift_up(x1 - left, level),
                shift_up(y1 - up, level)};
    }

    /// The indices of the cells of a power-of-two grid that the area touches.
    [[nodiscard]] Rect cells(int width_log2, int height_log2) const {
        if (empty()) return {};
        return {x0 >> width_log2, y0 >> height_log2, shift_up(x1, width_log2), shift_up(y1, height_log2)};
    }

    static Rect cell(std::int64_t column, std::int64_t row, int width_log2, int height_log2) {
        return {column << width_log2, row << height_log2, (column + 1) << width_log2, (row + 1) << height_log2};
    }
};

}  // namespace pelwave::detail
