#include <pelwave/host_view.hpp>

#include <cstdlib>
#include <cstring>

#include <pelwave/device.hpp>

#include "image/shape.hpp"
#include "support/fail.hpp"
#include "support/huge_pages.hpp"

namespace pelwave {

using detail::fail;
using detail::Part;

HostView::HostView(std::span<const std::byte> memory, const Shape& shape, Pitches pitches)
    : data_(memory.data()), shape_(shape), pitches_(pitches) {
    detail::check_shape(shape);
    if (const std::size_t bytes = detail::settle_pitches(pitches_, shape); memory.size() < bytes) {
        fail(ErrorKind::argument, "a view of {} needs {} bytes, but its memory has {}", to_string(shape), bytes,
             memory.size());
    }
    if (pitches_.row.count() < 0) data_ -= Part::upside_down(shape, pitches_).offset;
}

double HostView::sample(std::size_t x, std::size_t y, int component, std::size_t z) const {
    const Extent& extent = shape_.extent;
    if (x >= extent.width || y >= extent.height || z >= extent.depth || component < 0 ||
        component >= shape_.components()) {
        fail(ErrorKind::argument, "({}, {}, {}) of component {} is outside {}", x, y, z, component, to_string(shape_));
    }
    const int channels = shape_.format.channels();
    const std::byte* pixel = row(y, component / channels, z) + x * shape_.format.pixel_bytes();
    return visit_sample_type(shape_.format.type(), [&](auto value) {
        std::memcpy(&value, pixel + static_cast<std::size_t>(component % channels) * sizeof value, sizeof value);
        return static_cast<double>(value);
    });
}

HostView HostView::part(const Part& part) const {
    HostView result = *this;
    result.data_ += part.offset;
    result.shape_ = part.shape;
    result.pitches_ = part.pitches;
    return result;
}

HostView HostView::crop(const Box& box) const {
    return part(Part::cropped(shape_, pitches_, box));
}

HostView HostView::upside_down() const {
    return part(Part::upside_down(shape_, pitches_));
}

HostView HostView::as(Dimensions dimensions) const {
    return part(Part::with_dimensions(shape_, pitches_, dimensions));
}

HostView HostView::as(const Format& format) const {
    const Shape shape{shape_.extent, format, shape_.planes, shape_.dimensions};
    detail::check_shape(shape);
    if (format.pixel_bytes() != shape_.format.pixel_bytes()) {
        fail(ErrorKind::argument, "pixels of {} bytes cannot be viewed as pixels of {}", shape_.format.pixel_bytes(),
             format.pixel_bytes());
    }
    return part({shape, pitches_});
}

HostImage::HostImage(const Shape& shape) : shape_(shape) {
    detail::check_shape(shape);
    // Untouched pages cost nothing, so a header that promises a huge picture and brings none is cheap to refuse.
    memory_.reset(static_cast<std::byte*>(std::malloc(shape.packed_bytes() + 1)), std::free);
    if (!memory_) {
        fail(ErrorKind::memory, "the host has no {} bytes for a picture of {}", shape.packed_bytes(), to_string(shape));
    }
    detail::prefer_huge_pages(memory_.get(), shape.packed_bytes());
}

HostImage::HostImage(const Device& device, const Shape& shape) : shape_(shape) {
    detail::check_shape(shape);
    const auto pinned = std::make_shared<PinnedMemory>(device.allocate_pinned(shape.packed_bytes()));
    memory_ = std::shared_ptr<std::byte>(pinned, std::as_writable_bytes(pinned->bytes()).data());
}

std::string to_string(const Shape& shape) {
    const Format& format = shape.format;
    const char* channels = format.channels() == 1 ? "channel" : "channels";
    return fmt::format("{}, {} {}, {}", detail::size_text(shape), shape.components(),
                       shape.planes > 1 ? "planes" : channels, to_string(format));
}

}  // namespace pelwave
