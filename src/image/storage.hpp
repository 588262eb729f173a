#pragma once

#include <pelwave/image.hpp>

#include "device/queue.hpp"

namespace pelwave::detail {

/// An image's part of a buffer. The offset and pitches are whole numbers of samples.
struct ImageStorage {
    Buffer buffer;
    Bytes offset;
    Pitches pitches;
};

/// The pitches of a new image: rows start at multiples of 16 bytes and of 4 samples, for vector access.
Pitches aligned_pitches(const Shape& shape);

/// These only queue the transfer. The shapes are the same.
void enqueue_upload(Queue& queue, const HostView& source, const Image& target);
void enqueue_download(Queue& queue, const Image& source, const WritableView& target);

/// Copies one plane to another of the same shape, in the device's queue.
void copy_plane(const Image& source, const Image& target);

/// An image that a side queue keeps for pixels on their way from or to the host.
class StagingImage {
public:
    const Image& of_shape(const Device& device, const Shape& shape) {
        if (!image_ || image_->shape() != shape) {
            image_.emplace(device, shape);
            device.finish();
        }
        return *image_;
    }

    [[nodiscard]] const Image& image() const { return image_.value(); }

private:
    std::optional<Image> image_;
};

void check_on_device(const Image& image, const Device& device);

}  // namespace pelwave::detail
