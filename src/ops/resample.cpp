#include <pelwave/filter.hpp>

#include <algorithm>

#include "device/device_state.hpp"
#include "image/conversion.hpp"
#include "image/shape.hpp"
#include "image/storage/patch.hpp"
#include "ops/axis_scale.h"
#include "ops/separable.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

static_assert(static_cast<int>(Filter::nearest) == filter_nearest && static_cast<int>(Filter::area) == filter_area);

AxisScale scale_of(Filter filter, std::size_t from, std::size_t to) {
    return {static_cast<std::int64_t>(from), static_cast<std::int64_t>(to), static_cast<std::int64_t>(filter)};
}

Interval reach_of(const AxisScale& scale, const Interval& own) {
    return {first_source(scale, own.begin), end_of_sources(scale, own.end - 1)};
}

std::int64_t most_taps(const AxisScale& scale) {
    return std::min(scale.from, (filter_reach(scale) + scale.to - 1) / scale.to);
}

/// Two words for each pixel's span, and room for as many weights as any has.
std::size_t table_bytes(const AxisScale& scale, const Interval& own) {
    return own.size() * (2 + most_taps(scale)) * sizeof(float);
}

PixelKernel axis_kernel(const Device& device, int axis, const AxisScale& scale) {
    KernelOptions options{.defines = {{"AXIS", std::to_string(axis)}}};
    if (device.teamwork() != Teamwork::solo && most_taps(scale) <= 16)
        options.defines["MOST_TAPS"] = std::to_string(most_taps(scale));
    return PixelKernel::built_in(device, "ops/resample_axis.cl", options);
}

/// For resample_axis.cl.
PassArguments make_weights(DeviceState& device, const AxisScale& scale, const Interval& own) {
    const Buffer table = device.allocate(table_bytes(scale, own));
    const auto begin = static_cast<std::int32_t>(own.begin);
    const auto size = static_cast<std::int32_t>(own.size());
    device.queue().launch("weigh", {device.programs().get("ops/resample_weights.cl"), "make_weights"},
                          Launch::covering(size),
                          {scale, begin, size, static_cast<std::int32_t>(most_taps(scale)), table});
    return {{begin, size}, {table}};
}

void resample_nearest(const Device& device, const Input& source, const Output& target) {
    const std::vector<Picture> both = with_common_meaning({source.picture(), target.picture()});
    const auto footprint = [from = source.shape().extent, to = target.shape().extent](Region region, std::size_t) {
        for (int axis = 0; axis < 3; ++axis)
            region[axis] = reach_of(scale_of(Filter::nearest, from[axis], to[axis]), region[axis]);
        return region;
    };
    PixelKernel::built_in(
        device, "ops/resample_nearest.cl",
        {.footprint = footprint, .defines = conversion_defines(shape_of(both[0]).format, shape_of(both[1]).format)})
        .keep_nans()
        .run({both[0], both[1]});
}

}  // namespace

void resample(const Device& device, const Input& source, const Output& target, Filter filter) {
    const Shape from = source.shape();
    const Shape to = target.shape();
    check_same_components(from, to);
    if (to.extent.pixels() == 0) return;
    if (from.extent.pixels() == 0)
        fail(ErrorKind::argument, "an empty picture cannot be resampled to {}", to_string(to));
    for (int axis = 1; axis < 3; ++axis) {
        if (from.extent[axis] != to.extent[axis] && !is_spatial(from.dimensions, axis)) {
            fail(ErrorKind::argument, "resampling keeps the layers, but the source is {} and the target {}",
                 to_string(from), to_string(to));
        }
    }
    if (filter == Filter::nearest) return resample_nearest(device, source, target);

    std::vector<AxisPass> passes;
    for (int axis = 0; axis < 3; ++axis) {
        if (from.extent[axis] == to.extent[axis]) continue;
        const AxisScale scale = scale_of(filter, from.extent[axis], to.extent[axis]);
        passes.push_back(
            {.axis = axis,
             .kernel = axis_kernel(device, axis, scale),
             .reach = [scale](const Interval& own) { return reach_of(scale, own); },
             .arguments = [device, scale](const Interval& own) { return make_weights(device.state(), scale, own); },
             .table_bytes = [scale](const Interval& own) { return table_bytes(scale, own); }});
    }
    run_passes(device, source, target, std::move(passes), Border::clamp, "resample");
}

Image resample(const Image& source, Extent size, Filter filter) {
    Image target = image_like(source, resized(source.shape(), size));
    resample(source.device(), source, target, filter);
    return target;
}

Expression resample(const Expression& source, Extent size, Filter filter) {
    return deferred(source.device(), resized(source.shape(), size),
                    [&](const Output& target) { resample(source.device(), source, target, filter); });
}

}  // namespace pelwave
