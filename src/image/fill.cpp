#include <bit>
#include <cmath>
#include <limits>

#include "image/kernel/pixel_kernel.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// A float's is its bits, as a signed integer.
std::int64_t stored_number(double value, const Format& format) {
    if (format.is_float()) {
        const bool is_half = format.type() == SampleType::f16;
        if (std::isfinite(value) && std::abs(value) > (is_half ? 65504 : std::numeric_limits<float>::max())) {
            fail(ErrorKind::argument, "{} is too large for a {}", value, to_string(format));
        }
        return is_half ? std::bit_cast<std::int16_t>(Half(value))
                       : std::bit_cast<std::int32_t>(static_cast<float>(value));
    }
    double number = (value - format.offset()) / format.scale();
    if (format.meaning() != Meaning::itself) number = std::nearbyint(number);
    if (number != std::floor(number) || number < static_cast<double>(format.minimum()) ||
        number >= static_cast<double>(format.maximum()) + 1) {
        const auto value_of = [&](std::int64_t stored) {
            return static_cast<double>(stored) * format.scale() + format.offset();
        };
        fail(ErrorKind::argument, "{} is not a {} from {} to {}", value,
             format.meaning() == Meaning::itself ? "whole number" : "value", value_of(format.minimum()),
             value_of(format.maximum()));
    }
    return static_cast<std::int64_t>(number);
}

}  // namespace

void fill(const Image& target, const std::vector<double>& values) {
    const Shape& shape = target.shape();
    if (values.size() != 1 && std::ssize(values) != shape.components()) {
        fail(ErrorKind::argument, "a picture of {} takes 1 or {} values, not {}", to_string(shape), shape.components(),
             values.size());
    }
    std::vector<std::array<std::int64_t, 4>> pixels(shape.planes);
    const int channels = shape.format.channels();
    for (int c = 0; c < shape.components(); ++c) {
        pixels[c / channels].at(c % channels) = stored_number(values[c % values.size()], shape.format);
    }
    const PixelKernel kernel = PixelKernel::built_in(target.device(), "image/fill.cl");
    for (int plane = 0; plane < shape.planes; ++plane) kernel.run({target.plane(plane), pixels[plane]});
}

}  // namespace pelwave
