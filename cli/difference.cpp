#include "difference.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include <pelwave/error.hpp>

namespace pelwave::cli {

namespace {

template <typename Sample>
void gather_component(const HostView& picture, std::size_t y, int component, std::vector<double>& row) {
    const Format& format = picture.shape().format;
    const std::byte* from =
        picture.row(y, component / format.channels()) + component % format.channels() * sizeof(Sample);
    const std::size_t step = format.pixel_bytes();
    for (std::size_t x = 0; x < row.size(); ++x) {
        Sample sample;
        std::memcpy(&sample, from + x * step, sizeof sample);
        row[x] = static_cast<double>(sample);
    }
}

void gather_values(const HostView& picture, std::size_t y, int component, std::vector<double>& row) {
    visit_sample_type(picture.shape().format.type(),
                      [&](auto sample) { gather_component<decltype(sample)>(picture, y, component, row); });
}

void gather_float_bits(const HostView& picture, std::size_t y, int component, std::vector<double>& row) {
    const bool is_half = picture.shape().format.type() == SampleType::f16;
    (is_half ? gather_component<std::uint16_t> : gather_component<std::uint32_t>)(picture, y, component, row);
}

double distance_between(double a, double b) {
    if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
    return std::isnan(a - b) ? HUGE_VAL : std::abs(a - b);
}

double largest_finite(const std::vector<double>& row) {
    double largest = 0;
    for (const double value : row) largest = std::max(largest, std::isfinite(value) ? std::abs(value) : 0);
    return largest;
}

}  // namespace

Difference difference(const HostView& first, const HostView& second) {
    const Shape& shape = first.shape();
    if (shape.extent != second.shape().extent || shape.components() != second.shape().components()) {
        throw Error(ErrorKind::argument, "the pictures cannot be compared: one is " + to_string(shape) +
                                             ", the other " + to_string(second.shape()));
    }
    const Format& other = second.shape().format;
    const bool has_floats = shape.format.is_float() || other.is_float();
    double range = has_floats ? 0 : std::ldexp(1, std::max(shape.format.bits(), other.bits())) - 1;
    Difference result;
    std::vector<double> a(shape.extent.width);
    std::vector<double> b(shape.extent.width);
    for (std::size_t y = 0; y < shape.extent.height; ++y) {
        for (int component = 0; component < shape.components(); ++component) {
            gather_values(first, y, component, a);
            gather_values(second, y, component, b);
            double squares = 0;
            for (std::size_t x = 0; x < a.size(); ++x) {
                const double distance = distance_between(a[x], b[x]);
                result.peak = std::max(result.peak, distance);
                squares += distance * distance;
            }
            result.sum_of_squares += squares;
            if (has_floats) range = std::max({range, largest_finite(a), largest_finite(b)});
            if (!has_floats || shape.format.type() != other.type()) continue;
            gather_float_bits(first, y, component, a);
            gather_float_bits(second, y, component, b);
            result.bits_differ = result.bits_differ || a != b;
        }
    }
    result.mean_square = result.sum_of_squares / (static_cast<double>(shape.extent.pixels()) * shape.components());
    result.psnr = result.peak == 0 ? HUGE_VAL : 10 * std::log10(range * range / result.mean_square);
    return result;
}

}  // namespace pelwave::cli
