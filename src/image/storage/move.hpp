#pragma once

#include "device/bulk_transfer.hpp"
#include "image/storage/patch.hpp"

// Moves of bits between patches of one shape, and between a buffer's patch and the host. They are only queued.
namespace pelwave::detail {

/// In the device's own queue. The two must not overlap, or lie in one OpenCL image.
void move_pixels(const Device& device, const Patch& source, const Patch& target);

/// OpenCL cannot turn rows over, so both sides' must run the same way.
void enqueue_upload(Queue& queue, const HostView& source, const Patch& target);
void enqueue_download(Queue& queue, const Patch& source, const WritableView& target);

/// The same for many views, whose patches lie side by side in one buffer. The download waits for the queue.
void enqueue_upload(Queue& queue, BulkTransfer& transfer, std::span<const HostView> sources,
                    std::span<const Patch> targets);
void download_now(Queue& queue, BulkTransfer& transfer, std::span<const Patch> sources,
                  std::span<const WritableView> targets);

}  // namespace pelwave::detail
