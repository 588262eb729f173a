#pragma once

#include "image/shape.hpp"
#include "image/storage/move.hpp"

namespace pelwave::detail {

/// Pixels that a side queue keeps on their way from or to the host, or an image that is not one buffer.
class StagingImage {
public:
    const Patch& like(const Device& device, const Shape& shape, bool bottom_up = false) {
        if (!patch_.memory || patch_.shape != shape || is_bottom_up(patch_.pitches) != bottom_up) {
            patch_ = {};
            patch_ = Patch::allocate(device, shape);
            if (bottom_up) patch_ = patch_.turned_over();
            device.finish();
        }
        return patch_;
    }
    const Patch& like(const Device& device, const HostView& view) {
        return like(device, view.shape(), is_bottom_up(view.pitches()));
    }

private:
    Patch patch_;
};

}  // namespace pelwave::detail
