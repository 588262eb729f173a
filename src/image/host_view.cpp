#include <pelwave/host_view.hpp>

#include <cstdlib>
#include <cstring>

#include <pelwave/device.hpp>

#include "image/shape_checks.hpp"
#include "support/fail.hpp"

namespace pelwave {

using detail::fail;

namespace {

/// Settles a pitch between `count` items of `item_bytes` each, and returns the bytes that they span.
std::size_t settle_pitch(Bytes& pitch, std::size_t packed, std::size_t item_bytes, std::size_t count,
                         const char* name) {
    if (pitch.count() == 0) pitch = Bytes(packed);
    if (pitch.count() < item_bytes) {
        fail(ErrorKind::argument, "the {} pitch is {} bytes, but must be at least {}", name, pitch.count(), item_bytes);
    }
    if (count == 0 || item_bytes == 0) return 0;
    if (count - 1 > (SIZE_MAX / 2) / pitch.count()) {
        fail(ErrorKind::argument, "the {} pitch of {} bytes is larger than any memory", name, pitch.count());
    }
    return (count - 1) * pitch.count() + item_bytes;
}

}  // namespace

HostView::HostView(std::span<const std::byte> memory, const Shape& shape, Pitches pitches)
    : data_(memory.data()), shape_(shape), pitches_(pitches) {
    detail::check_shape(shape);
    const std::size_t plane_bytes =
        settle_pitch(pitches_.row, shape.row_bytes(), shape.row_bytes(), shape.extent.height, "row");
    const std::size_t bytes = settle_pitch(pitches_.plane, pitches_.row.count() * shape.extent.height, plane_bytes,
                                           static_cast<std::size_t>(shape.planes), "plane");
    if (memory.size() < bytes) {
        fail(ErrorKind::argument, "a view of {} needs {} bytes, but its memory has {}", to_string(shape), bytes,
             memory.size());
    }
}

double HostView::sample(std::size_t x, std::size_t y, int component) const {
    if (x >= shape_.extent.width || y >= shape_.extent.height || component < 0 || component >= shape_.components()) {
        fail(ErrorKind::argument, "({}, {}) of component {} is outside {}", x, y, component, to_string(shape_));
    }
    const int channels = shape_.format.channels();
    const std::byte* pixel = row(y, component / channels) + x * shape_.format.pixel_bytes();
    return visit_sample_type(shape_.format.type(), [&](auto value) {
        std::memcpy(&value, pixel + static_cast<std::size_t>(component % channels) * sizeof value, sizeof value);
        return static_cast<double>(value);
    });
}

HostView HostView::crop(const Box& box) const {
    const Extent& whole = shape_.extent;
    if (box.x > whole.width || box.width > whole.width - box.x || box.y > whole.height ||
        box.height > whole.height - box.y) {
        fail(ErrorKind::argument, "a box of {}x{} at ({}, {}) reaches outside the {}x{} picture", box.width, box.height,
             box.x, box.y, whole.width, whole.height);
    }
    HostView part = *this;
    part.data_ = row(box.y) + box.x * shape_.format.pixel_bytes();
    part.shape_.extent = {box.width, box.height};
    return part;
}

HostImage::HostImage(const Shape& shape) : shape_(shape) {
    detail::check_shape(shape);
    // Untouched pages cost nothing, so a header that promises a huge picture and brings none is cheap to refuse.
    memory_.reset(static_cast<std::byte*>(std::malloc(shape.packed_bytes() + 1)), std::free);
    if (!memory_) {
        fail(ErrorKind::memory, "the host has no {} bytes for a picture of {}", shape.packed_bytes(), to_string(shape));
    }
}

HostImage::HostImage(const Device& device, const Shape& shape) : shape_(shape) {
    detail::check_shape(shape);
    const auto pinned = std::make_shared<PinnedMemory>(device.allocate_pinned(shape.packed_bytes()));
    memory_ = std::shared_ptr<std::byte>(pinned, std::as_writable_bytes(pinned->bytes()).data());
}

}  // namespace pelwave
