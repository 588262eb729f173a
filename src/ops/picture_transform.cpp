#include "ops/picture_transform.hpp"

#include "image/shape.hpp"
#include "image/storage.hpp"
#include "support/band_order.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

Rect checked_area(const Shape& shape, const WaveletOptions& options) {
    check_plain(shape, "transformed");
    if (options.levels < 0 || options.levels > max_levels) {
        fail(ErrorKind::argument, "a wavelet has 0 to {} levels, not {}", max_levels, options.levels);
    }
    if (options.origin.x > UINT32_MAX || options.origin.y > UINT32_MAX) {
        fail(ErrorKind::argument, "the origin ({}, {}) is past 2^32", options.origin.x, options.origin.y);
    }
    if (options.colour_transform && shape.components() < 3) {
        fail(ErrorKind::argument, "a colour transform needs three components, and the picture is {}", to_string(shape));
    }
    if (shape.format.type() == SampleType::i64) fail(ErrorKind::unsupported, "64-bit pictures cannot be transformed");
    if (shape.format.is_float() && options.wavelet == Wavelet::reversible_5_3) {
        fail(ErrorKind::argument,
             "the reversible transforms need integer samples; use the irreversible ones for floats");
    }
    const auto x = static_cast<std::int64_t>(options.origin.x);
    const auto y = static_cast<std::int64_t>(options.origin.y);
    return {x, y, x + static_cast<std::int64_t>(shape.extent.width),
            y + static_cast<std::int64_t>(shape.extent.height)};
}

}  // namespace

PictureTransform::PictureTransform(Direction direction, const Image& picture, const WaveletOptions& options,
                                   const Format& band_format)
    : picture_(picture),
      levels_(options.levels),
      band_format_(band_format),
      area_(checked_area(picture.shape(), options)),
      plan_(direction, band_format.type()) {
    const Shape& shape = picture.shape();
    const ComponentTransform component{options.levels, range_of(shape.format, options.level_shift)};
    places_ = plan_.add({.area = area_,
                         .picture = Placement::of(picture, area_.x0, area_.y0),
                         .sample = shape.format.type(),
                         .reversible = options.wavelet == Wavelet::reversible_5_3,
                         .colour = options.colour_transform,
                         .components = std::vector(shape.components(), component)})[0];
}

Format PictureTransform::band_format(const Format& picture, const WaveletOptions& options) {
    if (options.wavelet == Wavelet::irreversible_9_7) return Format(SampleType::f32);
    const bool gains_sign = options.colour_transform || (!picture.is_signed() && !options.level_shift);
    // The 5/3 grows a magnitude by less than 8.3 at any depth; rounding needs room of its own in shallow samples.
    const int bits = picture.bits() + (gains_sign ? 1 : 0);
    const int grown = std::min(options.levels > 0 ? std::max(bits, 4) + 4 : bits, 64);
    if (grown <= 16) return Format(SampleType::i16, 1, grown);
    // Lifting adds up to four values before it shifts.
    return Format(grown <= 30 ? SampleType::i32 : SampleType::i64, 1, grown);
}

Image PictureTransform::band(const Buffer& bands, int index) const {
    const Placement& place = places_[index];
    const Rect area = area_.band(band_level(levels_, index), band_orientation(index));
    const auto bytes = [&](std::int64_t samples) { return Bytes(samples * size_of(band_format_.type())); };
    const Shape shape{area.extent(), band_format_, picture_.shape().components()};
    return {picture_.device(),
            shape,
            {bands,
             bytes(area.empty() ? 0 : place.at(area.x0, area.y0)),
             {bytes(place.row_step), bytes(place.component_step), bytes(place.component_step)}}};
}

void PictureTransform::run(const Buffer& bands) const {
    DeviceState& device = picture_.device().state();
    plan_.batch(device).enqueue(device.queue(), {picture_.storage().buffer, device.allocate(plan_.low_bytes()), bands});
}

}  // namespace pelwave::detail
