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

/// A new image whose rows run the way that the view's do.
Image image_like(const Device& device, const HostView& view);

/// These only queue the transfer. OpenCL cannot turn rows over, so both sides' must run the same way.
void enqueue_upload(Queue& queue, const HostView& source, const Image& target);
void enqueue_download(Queue& queue, const Image& source, const WritableView& target);

/// Cuts a view into boxes that fit on the device, and lends `work` an image like each. It is one image's memory each
/// time, so the work goes into the device's own queue.
void for_each_piece(const Device& device, const HostView& view,
                    const std::function<void(const Box&, const Image&)>& work);

inline bool is_bottom_up(const Pitches& pitches) {
    return pitches.row.count() < 0;
}

/// An image that a side queue keeps for pixels on their way from or to the host.
class StagingImage {
public:
    const Image& like(const Device& device, const HostView& view) {
        if (!image_ || image_->shape() != view.shape() ||
            is_bottom_up(image_->pitches()) != is_bottom_up(view.pitches())) {
            image_.reset();
            image_ = image_like(device, view);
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
