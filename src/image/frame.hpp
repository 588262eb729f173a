#pragma once

#include <pelwave/frame.hpp>

namespace pelwave::detail {

/// The subsampling of each plane. Throws unless the planes make one picture, and any images are on that device.
/// The picture starts at `origin` on the reference grid.
std::vector<Extent> checked_subsampling(const Frame& frame, const Device& device, Point origin);

}  // namespace pelwave::detail
