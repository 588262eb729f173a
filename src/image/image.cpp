#include <pelwave/image.hpp>

#include "device/device_state.hpp"
#include "image/shape_checks.hpp"
#include "image/storage.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

ImageStorage allocate_storage(const Device& device, const Shape& shape) {
    const Pitches pitches = aligned_pitches(shape);
    return {device.state().allocate(pitches.plane.count() * static_cast<std::size_t>(shape.planes)), Bytes(0), pitches};
}

}  // namespace

Pitches detail::aligned_pitches(const Shape& shape) {
    check_shape(shape);
    const std::size_t row = round_up(shape.row_bytes(), std::max<std::size_t>(16, 4 * size_of(shape.format.type())));
    return {Bytes(row), Bytes(row * shape.extent.height)};
}

void detail::check_on_device(const Image& image, const Device& device) {
    if (image.device() != device) fail(ErrorKind::argument, "the image belongs to another Device object");
}

Image::Image(const Device& device, const Shape& shape) : Image(device, shape, allocate_storage(device, shape)) {}

Image::Image(Device device, const Shape& shape, ImageStorage storage)
    : device_(std::move(device)), shape_(shape), storage_(std::make_shared<ImageStorage>(std::move(storage))) {}

Image Image::plane(int index) const {
    if (index < 0 || index >= shape_.planes) {
        fail(ErrorKind::argument, "a picture of {} has no plane {}", to_string(shape_), index);
    }
    const Bytes start(offset().count() + static_cast<std::size_t>(index) * pitches().plane.count());
    return {device_, {shape_.extent, shape_.format}, {storage_->buffer, start, pitches()}};
}

cl_mem Image::buffer() const {
    return storage_->buffer->memory.get();
}

Bytes Image::offset() const {
    return storage_->offset;
}

const Pitches& Image::pitches() const {
    return storage_->pitches;
}

}  // namespace pelwave
