#pragma once

#include "image/storage/patch.hpp"
#include "support/rect.hpp"

namespace pelwave::detail {

/// Where the samples of some components lie in a buffer, counted in samples.
struct Placement {
    /// The absolute coordinates of the sample at `offset`.
    std::int64_t x = 0;
    std::int64_t y = 0;
    std::int64_t offset = 0;
    std::int64_t row_step = 0;
    std::int64_t component_step = 0;
    std::int64_t column_step = 1;

    [[nodiscard]] std::int64_t at(std::int64_t column, std::int64_t row) const {
        return offset + (row - y) * row_step + (column - x) * column_step;
    }

    [[nodiscard]] Placement from_component(int component) const {
        Placement rest = *this;
        rest.offset += component * component_step;
        return rest;
    }

    bool operator==(const Placement&) const = default;

    /// A patch of a buffer whose top left sample has the absolute coordinates (x, y).
    static Placement of(const Patch& patch, std::int64_t x, std::int64_t y) {
        const Format& format = patch.shape.format;
        const auto samples = [&](Bytes bytes) {
            return bytes.count() / static_cast<std::int64_t>(size_of(format.type()));
        };
        // Patches of one component that follow each other then count as planes, which a colour transform needs.
        const std::int64_t component_step = format.channels() == 1 ? samples(patch.pitches.plane) : 1;
        return {x, y, samples(patch.offset), samples(patch.pitches.row), component_step, format.channels()};
    }
};

/// Lays out padded planes in one buffer, so that kernels can use vectors up to and across the edges.
class PlaneArena {
public:
    /// Columns at multiples of 8 are aligned, and whole groups of 8 exist.
    Placement add(const Rect& area, int planes, SampleType type) {
        const auto sample_bytes = static_cast<std::int64_t>(size_of(type));
        const std::int64_t left = area.x0 / 8 * 8;
        const std::int64_t row_step = round_up(area.x1, 8) - left;
        const Placement placement{left, area.y0, bytes_ / sample_bytes, row_step, row_step * area.height()};
        bytes_ += round_up(placement.component_step * planes * sample_bytes, 64);
        return placement;
    }

    [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(bytes_); }

private:
    std::int64_t bytes_ = 0;
};

}  // namespace pelwave::detail
