#pragma once

#include <memory>

#include <pelwave/device.hpp>
#include <pelwave/format.hpp>
#include <pelwave/host_view.hpp>

namespace pelwave {

namespace detail {
struct ImageStorage;
}

/// A picture on a device. Copies share the samples; work on them runs in the order of the device's queue.
class Image {
public:
    /// The samples are unset at first.
    Image(const Device& device, const Shape& shape);
    Image(Device device, const Shape& shape, detail::ImageStorage storage);

    [[nodiscard]] const Device& device() const { return device_; }
    [[nodiscard]] const Shape& shape() const { return shape_; }

    /// One plane of a planar picture, without a copy.
    [[nodiscard]] Image plane(int index) const;

    /// Where the samples lie, for the caller's own kernels on the device's queue.
    [[nodiscard]] cl_mem buffer() const;
    [[nodiscard]] Bytes offset() const;
    [[nodiscard]] const Pitches& pitches() const;

    [[nodiscard]] const detail::ImageStorage& storage() const { return *storage_; }

private:
    Device device_;
    Shape shape_;
    std::shared_ptr<const detail::ImageStorage> storage_;
};

/// Transfers return when they are done. Both sides must have the same shape.
Image upload(const Device& device, const HostView& source);
void upload(const HostView& source, const Image& target);
HostImage download(const Image& source);
void download(const Image& source, const WritableView& target);

}  // namespace pelwave
