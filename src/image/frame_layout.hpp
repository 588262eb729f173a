#pragma once

#include <pelwave/frame_layout.hpp>

#include "image/staging/packing.h"
#include "support/fail.hpp"

namespace pelwave::detail {

PackingJob packing_job(const FrameLayout& layout);

/// Throws unless the layout is valid and its frame has just so many bytes.
inline void check_frame(const FrameLayout& layout, std::size_t bytes) {
    validate(layout);
    if (bytes != layout.bytes()) {
        fail(ErrorKind::argument, "a frame of {} has {} bytes, not {}", to_string(layout), layout.bytes(), bytes);
    }
}

}  // namespace pelwave::detail
