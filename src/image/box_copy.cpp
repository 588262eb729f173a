#include "image/box_copy.h"

#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "device/device_state.hpp"
#include "image/conversion.hpp"
#include "image/shape.hpp"
#include "image/storage.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

constexpr std::size_t widest_unit = 16;

/// `period` is the bytes after which a row of the source repeats.
void enqueue_copy(const ImageStorage& source, std::size_t period, const Image& target) {
    const Shape& shape = target.shape();
    if (shape.extent.pixels() == 0) return;

    std::uint64_t all_bits = widest_unit | shape.row_bytes() | period;
    for (const ImageStorage* side : {&source, &target.storage()}) {
        for (const Bytes bytes : {side->offset, side->pitches.row, side->pitches.slice, side->pitches.plane}) {
            all_bits |= static_cast<std::uint64_t>(bytes.count());
        }
    }
    const int unit_log2 = std::countr_zero(all_bits);
    const auto side_of = [&](const ImageStorage& side) {
        const Pitches& pitches = side.pitches;
        return BoxSide{side.offset.count() >> unit_log2, pitches.row.count() >> unit_log2,
                       pitches.slice.count() >> unit_log2, pitches.plane.count() >> unit_log2};
    };
    const BoxCopy box{.source = side_of(source),
                      .target = side_of(target.storage()),
                      .units = shape.packed_bytes() >> unit_log2,
                      .width = shape.row_bytes() >> unit_log2,
                      .period = period >> unit_log2,
                      .height = static_cast<std::uint32_t>(shape.extent.height),
                      .depth = static_cast<std::uint32_t>(shape.extent.depth)};

    DeviceState& device = target.device().state();
    const char* unit = std::array{"uchar", "ushort", "uint", "uint2", "uint4"}.at(unit_log2);
    device.queue().launch("copy",
                          {device.programs().get("image/box_copy.cl", fmt::format("-DUNIT={}", unit)), "copy_box"},
                          Launch::covering(box.units), {box, source.buffer, target.storage().buffer});
}

void store_value(double value, const Format& format, std::byte* place) {
    double number = (value - format.offset()) / format.scale();
    if (format.meaning() != Meaning::itself) number = std::nearbyint(number);
    if (format.is_float()) {
        const double largest = format.type() == SampleType::f16 ? 65504 : std::numeric_limits<float>::max();
        if (std::isfinite(value) && std::abs(value) > largest) {
            fail(ErrorKind::argument, "{} is too large for a {}", value, to_string(format));
        }
    } else if (number != std::floor(number) || number < static_cast<double>(format.minimum()) ||
               number >= static_cast<double>(format.maximum()) + 1) {
        const auto value_of = [&](std::int64_t stored) {
            return static_cast<double>(stored) * format.scale() + format.offset();
        };
        fail(ErrorKind::argument, "{} is not a {} from {} to {}", value,
             format.meaning() == Meaning::itself ? "whole number" : "value", value_of(format.minimum()),
             value_of(format.maximum()));
    }
    visit_sample_type(format.type(), [&](auto sample) {
        sample = static_cast<decltype(sample)>(number);
        std::memcpy(place, &sample, sizeof sample);
    });
}

}  // namespace

void copy(const Image& source, const Image& target) {
    check_on_device(source, target.device());
    check_convertible(source.shape(), target.shape());
    const Image apart = source.buffer() == target.buffer() ? Image(source.device(), source.shape()) : source;
    if (apart.buffer() != source.buffer()) enqueue_copy(source.storage(), source.shape().row_bytes(), apart);
    if (!same_pixels(source.shape(), target.shape())) return enqueue_conversion(apart, target);
    enqueue_copy(apart.storage(), source.shape().row_bytes(), target);
}

void fill(const Image& target, const std::vector<double>& values) {
    const Shape& shape = target.shape();
    if (values.size() != 1 && std::ssize(values) != shape.components()) {
        fail(ErrorKind::argument, "a picture of {} takes 1 or {} values, not {}", to_string(shape), shape.components(),
             values.size());
    }
    // For each plane a row of as many pixels as make whole units of any width.
    const std::size_t sample_bytes = size_of(shape.format.type());
    const std::size_t channels = shape.format.channels();
    const std::size_t period = widest_unit * shape.format.pixel_bytes();
    std::vector<std::byte> rows(period * shape.planes);
    for (std::size_t place = 0; place < rows.size(); place += sample_bytes) {
        const std::size_t stored = place / period + place / sample_bytes % channels;
        const std::size_t component = shape.format.is_blue_first() && stored < 3 ? 2 - stored : stored;
        store_value(values[component % values.size()], shape.format, &rows[place]);
    }
    enqueue_copy({target.device().state().upload_table(rows), Bytes(0), {.plane = Bytes(period)}}, period, target);
}

}  // namespace pelwave
