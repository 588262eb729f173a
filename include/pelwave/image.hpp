#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <pelwave/export.hpp>
#include <pelwave/host_view.hpp>
#include <pelwave/storage.hpp>

namespace pelwave {

namespace detail {
struct TileGrid;

/// Where an image's first pixel lies in its grid, and which way its rows run from there.
struct GridView {
    std::shared_ptr<const TileGrid> grid;
    Point corner{};
    bool upside_down = false;
    int first_plane = 0;

    bool operator==(const GridView&) const = default;
};
}  // namespace detail

/// A picture on a device. Copies share the samples; work on them runs in the order of the device's queue.
/// One that is past the device's image limits or its largest allocation is made of several tiles.
class PELWAVE_API Image {
public:
    /// The samples are unset at first.
    Image(const Device& device, const Shape& shape, const ImageOptions& options = {});
    Image(Device device, const Shape& shape, detail::GridView view)
        : device_(std::move(device)), shape_(shape), view_(std::move(view)) {}

    /// The caller's own OpenCL image, which is retained. Its size and format give the shape.
    static Image wrap(const Device& device, cl_mem image);
    /// The caller's own buffer, which is retained. `offset` is that of the lowest address.
    static Image wrap(const Device& device, cl_mem buffer, const Shape& shape, Pitches pitches = {}, Bytes offset = {});

    [[nodiscard]] const Device& device() const { return device_; }
    [[nodiscard]] const Shape& shape() const { return shape_; }

    /// These share the samples, so that any call can work on a part of a picture.
    [[nodiscard]] Image plane(int index) const;
    [[nodiscard]] Image crop(const Box& box) const;
    [[nodiscard]] Image upside_down() const;
    [[nodiscard]] Image as(Dimensions dimensions) const;
    /// The same bits under another format with as many channels of the same size.
    [[nodiscard]] Image as(const Format& format) const;
    /// A wider picture of the greys that each pixel's bytes hold, from the lowest address up. By default they are its
    /// channels. In an OpenCL image that takes RGBA texels, and 32-bit unsigned ones for narrower greys.
    [[nodiscard]] Image as_greys(const std::optional<Format>& format = std::nullopt) const;

    /// Never `automatic`.
    [[nodiscard]] Storage storage() const;
    /// What the image is made of, and why, in a few sentences.
    [[nodiscard]] std::string explain() const;
    [[nodiscard]] std::vector<ImageTile> tiles() const;
    /// Throws unless there is just one.
    [[nodiscard]] ImageTile tile() const;

    [[nodiscard]] const detail::GridView& view() const { return view_; }

private:
    Device device_;
    Shape shape_;
    detail::GridView view_;
};

struct UploadOptions {
    /// The format on the device; by default the view's. With one channel, several components become planes.
    std::optional<Format> format = std::nullopt;
    Storage storage = Storage::automatic;
    Use use = Use::pointwise;
    bool true_texels = false;
};

// Transfers and copies keep each sample's value, as nearly as the target's format can: they round to nearest even,
// and integers saturate and take a NaN as their 0. An integer that meets a normalised one counts as normalised too.
// Both sides have the same extent and components, except that alpha may be dropped from RGBA or added, opaque, to RGB.

/// Transfers return when they are done. They convert piece by piece, so the host's form need not fit on the device.
PELWAVE_API Image upload(const Device& device, const HostView& source, const UploadOptions& options = {});
PELWAVE_API void upload(const HostView& source, const Image& target);
PELWAVE_API HostImage download(const Image& source);
PELWAVE_API void download(const Image& source, const WritableView& target);

/// Between images of one device. The two may overlap.
PELWAVE_API void copy(const Image& source, const Image& target);

/// Takes one value for all components, or one for each, red first. A value beyond the format's range is an error.
PELWAVE_API void fill(const Image& target, const std::vector<double>& values);

}  // namespace pelwave
