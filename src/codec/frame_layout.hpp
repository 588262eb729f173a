#pragma once

#include <pelwave/frame_layout.hpp>

#include "codec/packing.h"

namespace pelwave::detail {

PackingJob packing_job(const FrameLayout& layout);

/// Throws unless the layout is valid and its frame has just so many bytes.
void check_frame(const FrameLayout& layout, std::size_t bytes);

}  // namespace pelwave::detail
