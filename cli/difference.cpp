#include "difference.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include <pelwave/error.hpp>

namespace pelwave::cli {

namespace {

void read_row(const HostView& picture, std::size_t y, int component, std::vector<std::int64_t>& row) {
    const Format& format = picture.shape().format;
    visit_sample_type(format.type(), [&](auto sample) {
        const std::byte* from =
            picture.row(y, component / format.channels()) + component % format.channels() * sizeof sample;
        const std::size_t step = format.pixel_bytes();
        for (std::size_t x = 0; x < row.size(); ++x) {
            std::memcpy(&sample, from + x * step, sizeof sample);
            row[x] = static_cast<std::int64_t>(static_cast<double>(sample));
        }
    });
}

}  // namespace

Difference difference(const HostView& first, const HostView& second) {
    const Shape& shape = first.shape();
    if (shape.extent != second.shape().extent || shape.components() != second.shape().components()) {
        throw Error(ErrorKind::argument, "the pictures cannot be compared: one is " + to_string(shape) +
                                             ", the other " + to_string(second.shape()));
    }
    Difference result;
    std::vector<std::int64_t> a(shape.extent.width);
    std::vector<std::int64_t> b(shape.extent.width);
    for (std::size_t y = 0; y < shape.extent.height; ++y) {
        for (int component = 0; component < shape.components(); ++component) {
            read_row(first, y, component, a);
            read_row(second, y, component, b);
            std::int64_t squares = 0;
            for (std::size_t x = 0; x < a.size(); ++x) {
                result.peak = std::max(result.peak, std::abs(a[x] - b[x]));
                squares += (a[x] - b[x]) * (a[x] - b[x]);
            }
            result.mean_square += static_cast<double>(squares);
        }
    }
    result.mean_square /= static_cast<double>(shape.extent.pixels()) * shape.components();
    const double range = std::ldexp(1, std::max(shape.format.bits(), second.shape().format.bits())) - 1;
    result.psnr = 10 * std::log10(range * range / result.mean_square);
    return result;
}

}  // namespace pelwave::cli
