#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <pelwave/device.hpp>
#include <pelwave/host_view.hpp>
#include <pelwave/shape.hpp>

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

struct UploadOptions {
    /// The format on the device; by default the view's. With one channel, several components become planes.
    std::optional<Format> format = std::nullopt;
};

// Transfers and copies keep each sample's value, as nearly as the target's format can: they round to nearest even,
// and integers saturate and take a NaN as their 0. An integer that meets a normalised one counts as normalised too.
// Both sides have the same extent and components, except that alpha may be dropped from RGBA or added, opaque, to RGB.

/// Transfers return when they are done. They convert piece by piece, so the host's form need not fit on the device.
Image upload(const Device& device, const HostView& source, const UploadOptions& options = {});
void upload(const HostView& source, const Image& target);
HostImage download(const Image& source);
void download(const Image& source, const WritableView& target);

/// Between images of one device. The two may overlap.
void copy(const Image& source, const Image& target);

/// Takes one value for all components, or one for each, red first. A value beyond the format's range is an error.
void fill(const Image& target, const std::vector<double>& values);

/// Of the finite values of all components, in a float's precision; 0 to 0 if there are none.
ValueRange value_range(const Image& picture);
ValueRange value_range(const Device& device, const HostView& picture);

}  // namespace pelwave
