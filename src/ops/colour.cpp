#include <pelwave/colour.hpp>

#include "image/conversion.hpp"
#include "image/kernel/pixel_kernel.hpp"
#include "image/storage/patch.hpp"
#include "ops/picture_transform.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

void check_rgb(const Shape& rgb, ColourTransform transform) {
    if (rgb.components() != 3 && rgb.components() != 4) {
        fail(ErrorKind::argument, "RGB has three components, or four with alpha, but the picture is {}",
             to_string(rgb));
    }
    if (transform == ColourTransform::reversible && rgb.format.is_float()) {
        fail(ErrorKind::argument,
             "the reversible transform needs integer samples; use the irreversible one for floats");
    }
}

void check_planes(const Shape& y, const Shape& u, const Shape& v, ColourTransform transform) {
    for (const Shape& other : {u, v}) {
        if (other != y || y.components() != 1) {
            fail(ErrorKind::argument, "Y, U and V must be single planes of one shape, but Y is {} and another is {}",
                 to_string(y), to_string(other));
        }
    }
    const Format& format = y.format;
    const bool is_wide_integer = !format.is_float() && format.is_signed() && size_of(format.type()) > 1;
    if (transform == ColourTransform::reversible ? !is_wide_integer : !format.is_float()) {
        fail(ErrorKind::argument, "planes of {} do not suit this transform: RCT takes i16, i32 or i64, and ICT floats",
             to_string(y));
    }
}

KernelOptions options_for(const Format& rgb, const Format& planes, ColourTransform transform) {
    if (transform == ColourTransform::irreversible) return {};
    // Luma adds up four samples before it shifts.
    return {.defines = {{std::max(rgb.bits(), planes.bits()) <= 29 ? "WORK_IN_INT" : "WORK_IN_LONG", "1"}}};
}

}  // namespace

Format yuv_format(const Format& rgb, ColourTransform transform) {
    const Wavelet wavelet =
        transform == ColourTransform::reversible ? Wavelet::reversible_5_3 : Wavelet::irreversible_9_7;
    return PictureTransform::band_format(rgb, {.wavelet = wavelet, .levels = 0, .colour_transform = true});
}

void rgb_to_yuv(const Device& device, const Input& rgb, const Output& y, const Output& u, const Output& v,
                ColourTransform transform) {
    const Format format = rgb.shape().format;
    check_rgb(rgb.shape(), transform);
    check_planes(y.shape(), u.shape(), v.shape(), transform);
    if (transform == ColourTransform::reversible && y.shape().format.bits() <= format.bits()) {
        fail(ErrorKind::argument, "the RCT of {} samples needs planes of {} bits, not {}", to_string(format),
             format.bits() + 1, y.shape().format.bits());
    }
    PixelKernel::built_in(device, "ops/colour_forward.cl", options_for(format, y.shape().format, transform))
        .run({as_stored(rgb.picture()), y, u, v});
}

YuvPlanes rgb_to_yuv(const Image& rgb, ColourTransform transform) {
    check_rgb(rgb.shape(), transform);
    const Shape plane{rgb.shape().extent, yuv_format(rgb.shape().format, transform), 1, rgb.shape().dimensions};
    YuvPlanes planes{image_like(rgb, plane), image_like(rgb, plane), image_like(rgb, plane)};
    rgb_to_yuv(rgb.device(), rgb, planes.y, planes.u, planes.v, transform);
    return planes;
}

void yuv_to_rgb(const Device& device, const Input& y, const Input& u, const Input& v, const Output& rgb,
                ColourTransform transform) {
    check_planes(y.shape(), u.shape(), v.shape(), transform);
    check_rgb(rgb.shape(), transform);
    PixelKernel::built_in(device, "ops/colour_inverse.cl", options_for(rgb.shape().format, y.shape().format, transform))
        .run({y, u, v, as_stored(rgb.picture())});
}

Image yuv_to_rgb(const YuvPlanes& planes, ColourTransform transform, const Format& format) {
    const Shape& plane = planes.y.shape();
    Image rgb = image_like(planes.y, {plane.extent, format, format.channels() == 1 ? 3 : 1, plane.dimensions});
    yuv_to_rgb(rgb.device(), planes.y, planes.u, planes.v, rgb, transform);
    return rgb;
}

}  // namespace pelwave
