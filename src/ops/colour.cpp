#include <pelwave/colour.hpp>

#include <array>

#include "image/shape.hpp"
#include "image/storage.hpp"
#include "ops/picture_transform.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// A colour transform alone is the fused transform with no wavelet level.
WaveletOptions colour_only(ColourTransform transform) {
    return {.wavelet = transform == ColourTransform::reversible ? Wavelet::reversible_5_3 : Wavelet::irreversible_9_7,
            .levels = 0,
            .colour_transform = true};
}

bool lie_alike(const Image& a, const Image& b) {
    return a.buffer() == b.buffer() && a.offset() == b.offset() && a.pitches().row == b.pitches().row;
}

void check_planes(const std::array<Image, 3>& planes, ColourTransform transform) {
    const Shape& shape = planes[0].shape();
    for (const Image& plane : planes) {
        check_plain(plane.shape(), "transformed");
        check_on_device(plane, planes[0].device());
        if (plane.shape() != shape || shape.components() != 1) {
            fail(ErrorKind::argument, "Y, U and V must be single planes of one shape, but Y is {} and another is {}",
                 to_string(shape), to_string(plane.shape()));
        }
    }
    const Format& format = shape.format;
    const bool is_wide_integer = !format.is_float() && format.is_signed() && size_of(format.type()) > 1;
    if (transform == ColourTransform::reversible ? !is_wide_integer : !format.is_float()) {
        fail(ErrorKind::argument, "planes of {} do not suit this transform: RCT takes i16, i32 or i64, and ICT f32",
             to_string(shape));
    }
}

}  // namespace

YuvPlanes rgb_to_yuv(const Image& rgb, ColourTransform transform) {
    if (rgb.shape().components() != 3) {
        fail(ErrorKind::argument, "RGB has three components, but the picture is {}", to_string(rgb.shape()));
    }
    const Image planes = forward_wavelet(rgb, colour_only(transform)).band(0, Orientation::ll);
    return {planes.plane(0), planes.plane(1), planes.plane(2)};
}

Image yuv_to_rgb(const YuvPlanes& planes, ColourTransform transform, const Format& format) {
    const std::array given{planes.y, planes.u, planes.v};
    check_planes(given, transform);
    if (format.channels() != 1 && format.channels() != 3) {
        fail(ErrorKind::argument, "RGB has three channels, or one in each of three planes, not {}", format.channels());
    }
    Image rgb(planes.y.device(), {planes.y.shape().extent, format, 3 / format.channels()});
    const PictureTransform inverse(Direction::synthesis, rgb, colour_only(transform), planes.y.shape().format);

    // Planes from rgb_to_yuv already lie as the kernel wants them; others are brought together first.
    Buffer bands = planes.y.storage().buffer;
    const auto in_place = [&](int c) { return lie_alike(given[c], inverse.band(bands, 0).plane(c)); };
    if (!in_place(0) || !in_place(1) || !in_place(2)) {
        bands = inverse.allocate_bands();
        for (int c = 0; c < 3; ++c) copy(given[c], inverse.band(bands, 0).plane(c));
    }
    inverse.run(bands);
    return rgb;
}

}  // namespace pelwave
