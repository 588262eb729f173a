#include <pelwave/image.hpp>

#include "device/device_state.hpp"
#include "image/shape.hpp"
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

Image part_of(const Image& image, const Part& part) {
    return {image.device(),
            part.shape,
            {image.storage().buffer, Bytes(image.offset().count() + part.offset), part.pitches}};
}

}  // namespace

Pitches detail::aligned_pitches(const Shape& shape) {
    check_shape(shape);
    const std::size_t row = round_up(shape.row_bytes(), std::max<std::size_t>(16, 4 * size_of(shape.format.type())));
    const std::size_t slice = row * shape.extent.height;
    return {Bytes(row), Bytes(slice), Bytes(slice * shape.extent.depth)};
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
    return part_of(*this,
                   {{shape_.extent, shape_.format, 1, shape_.dimensions}, pitches(), pitches().offset_of(0, 0, index)});
}

Image Image::crop(const Box& box) const {
    return part_of(*this, Part::cropped(shape_, pitches(), box));
}

Image Image::upside_down() const {
    return part_of(*this, Part::upside_down(shape_, pitches()));
}

Image Image::as(Dimensions dimensions) const {
    return part_of(*this, Part::with_dimensions(shape_, pitches(), dimensions));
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
