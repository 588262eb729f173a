#pragma once

#include "image/storage/patch.hpp"

namespace pelwave::detail {

/// Queues a move of bits between patches of one shape, in the device's own queue.
/// The two must not overlap, or lie in one OpenCL image.
void move_pixels(const Device& device, const Patch& source, const Patch& target);

}  // namespace pelwave::detail
