#pragma once

#include <pelwave/wavelet.hpp>

#include "ops/level_kind.hpp"

// Wavelets of volumes and of the rows of 1D arrays, which go one axis and one level at a time.
namespace pelwave::detail {

bool goes_by_axes(const Shape& picture);

std::vector<Shape> axis_band_shapes(const Shape& picture, const WaveletOptions& options);

void run_by_axes(const Device& device, Direction direction, const Picture& picture, const std::vector<Picture>& bands,
                 const WaveletOptions& options);

/// A picture between two stages. It is on the device if it leaves room for the work there, and else in `on_host`.
Picture make_between_stages(const Device& device, const Shape& shape, std::vector<HostImage>& on_host);

}  // namespace pelwave::detail
