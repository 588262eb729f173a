#pragma once

#include "device/queue.hpp"
#include "image/storage/patch.hpp"

// Moves of bits between patches of one shape, and between a buffer's patch and the host. They are only queued.
namespace pelwave::detail {

/// In the device's own queue. The two must not overlap, or lie in one OpenCL image.
void move_pixels(const Device& device, const Patch& source, const Patch& target);

/// OpenCL cannot turn rows over, so both sides' must run the same way.
void enqueue_upload(Queue& queue, const HostView& source, const Patch& target);
void enqueue_download(Queue& queue, const Patch& source, const WritableView& target);

}  // namespace pelwave::detail
