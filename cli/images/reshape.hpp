#pragma once

#include <pelwave/pelwave.hpp>

namespace pelwave::cli {

inline bool has_alpha(const Shape& shape) {
    return shape.components() == 2 || shape.components() == 4;
}

/// Brings a picture to another size and format, streamed. Colours become BT.709 luma, and greys fill all three colours.
/// While it is resized, each colour is weighted by its alpha, so that hidden ones do not bleed.
void reshape(const Device& device, const HostView& source, const WritableView& target, Filter filter);

}  // namespace pelwave::cli
