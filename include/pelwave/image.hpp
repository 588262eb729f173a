#pragma once

#include <memory>
#include <vector>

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

    /// These share the samples, so that any call can work on a part of a picture.
    [[nodiscard]] Image plane(int index) const;
    [[nodiscard]] Image crop(const Box& box) const;
    [[nodiscard]] Image upside_down() const;
    [[nodiscard]] Image as(Dimensions dimensions) const;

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

/// Transfers return when they are done. Both sides must have the same extent, format and planes.
Image upload(const Device& device, const HostView& source);
void upload(const HostView& source, const Image& target);
HostImage download(const Image& source);
void download(const Image& source, const WritableView& target);

/// Between images of one device. The two may overlap.
void copy(const Image& source, const Image& target);

/// Takes one value for all components, or one for each. A value that the format cannot hold is an error.
void fill(const Image& target, const std::vector<double>& values);

}  // namespace pelwave
