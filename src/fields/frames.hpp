#pragma once

#include <pelwave/kernel.hpp>

#include "support/fail.hpp"

namespace pelwave::detail {

inline void check_grey_frames(const Shape& frames) {
    const SampleType type = frames.format.type();
    if (frames.components() == 1 && (type == SampleType::u8 || type == SampleType::u16)) return;
    fail(ErrorKind::argument, "field analysis takes grey pictures of up to 16 unsigned bits, not {}",
         to_string(frames));
}

/// For a kernel whose every output reads one block, and so many rows below it.
inline Footprint blocks_of(Extent block, int rows_below = 0) {
    return [=](Region region, std::size_t) {
        for (int axis = 0; axis < 2; ++axis) {
            const auto size = static_cast<std::int64_t>(block[axis]);
            region[axis] = {region[axis].begin * size, region[axis].end * size};
        }
        region.y.end += rows_below;
        return region;
    };
}

}  // namespace pelwave::detail
