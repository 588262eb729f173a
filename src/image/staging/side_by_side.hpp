#pragma once

#include "image/shape.hpp"
#include "image/storage/patch.hpp"

namespace pelwave::detail {

/// Lays out pictures in one buffer. Their patches get its memory once its size is known.
class SideBySide {
public:
    /// With `bottom_up`, the patch's rows run as those of such a view, so that transfers can go between the two.
    Patch add(const Shape& shape, bool bottom_up = false) {
        const Patch patch{nullptr, shape, Bytes(bytes_), Patch::aligned_pitches(shape)};
        bytes_ += static_cast<std::size_t>(patch.pitches.plane.count()) * shape.planes;
        return bottom_up ? patch.turned_over() : patch;
    }

    [[nodiscard]] std::size_t bytes() const { return bytes_; }

private:
    std::size_t bytes_ = 0;
};

}  // namespace pelwave::detail
