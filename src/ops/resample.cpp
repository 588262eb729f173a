#include <pelwave/filter.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "image/conversion.hpp"
#include "image/shape.hpp"
#include "image/storage/patch.hpp"
#include "ops/separable.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

double sinc(double x) {
    return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
}

/// How the pixels along one axis are made from those of another length.
class AxisScale {
public:
    AxisScale(Filter filter, std::size_t from, std::size_t to)
        : filter_(filter),
          from_(static_cast<std::int64_t>(from)),
          to_(static_cast<std::int64_t>(to)),
          step_(static_cast<double>(from) / static_cast<double>(to)),
          width_(std::max(step_, 1.0)),
          support_(width_ * (filter == Filter::lanczos  ? 3
                             : filter == Filter::linear ? 1
                                                        : 0.5)) {}

    [[nodiscard]] Interval reach(const Interval& own) const {
        return {sources_of(own.begin).begin, sources_of(own.end - 1).end};
    }

    [[nodiscard]] std::int64_t most_taps() const {
        return std::min(from_, static_cast<std::int64_t>(2 * support_) + 2);
    }

    /// For resample_axis.cl.
    [[nodiscard]] std::vector<Argument> arguments(const Interval& own) const {
        std::vector<std::int64_t> spans;
        std::vector<float> weights(own.size() * most_taps());
        std::vector<double> raw;
        for (std::int64_t pixel = own.begin; pixel < own.end; ++pixel) {
            const Interval sources = sources_of(pixel);
            spans.insert(spans.end(), {sources.begin, sources.size()});
            raw.resize(sources.size());
            double total = 0;
            for (std::int64_t tap = 0; tap < sources.size(); ++tap)
                total += raw[tap] = weight_of(pixel, sources.begin + tap);
            for (std::int64_t tap = 0; tap < sources.size(); ++tap) {
                weights[tap * own.size() + pixel - own.begin] = static_cast<float>(raw[tap] / total);
            }
        }
        return {own.begin, own.size(), spans, weights};
    }

private:
    [[nodiscard]] double centre_of(std::int64_t pixel) const { return (static_cast<double>(pixel) + 0.5) * step_; }

    [[nodiscard]] Interval sources_of(std::int64_t pixel) const {
        if (filter_ == Filter::area) return {pixel * from_ / to_, divide_up((pixel + 1) * from_, to_)};
        const std::int64_t nearest = (2 * pixel + 1) * from_ / (2 * to_);
        if (filter_ == Filter::nearest) return {nearest, nearest + 1};
        return {std::max<std::int64_t>(std::llround(centre_of(pixel) - support_), 0),
                std::min<std::int64_t>(std::llround(centre_of(pixel) + support_), from_)};
    }

    [[nodiscard]] double weight_of(std::int64_t pixel, std::int64_t source) const {
        if (filter_ == Filter::area) {
            return static_cast<double>(std::min((pixel + 1) * from_, (source + 1) * to_) -
                                       std::max(pixel * from_, source * to_));
        }
        const double distance = std::abs(static_cast<double>(source) + 0.5 - centre_of(pixel)) / width_;
        return filter_ == Filter::linear ? std::max(1 - distance, 0.0) : sinc(distance) * sinc(distance / 3);
    }

    Filter filter_;
    std::int64_t from_;
    std::int64_t to_;
    double step_;
    /// Of one unit of the filter, in source pixels.
    double width_;
    double support_;
};

void resample_nearest(const Device& device, const Input& source, const Output& target) {
    const std::vector<Picture> both = with_common_meaning({source.picture(), target.picture()});
    const auto footprint = [from = source.shape().extent, to = target.shape().extent](Region region, std::size_t) {
        for (int axis = 0; axis < 3; ++axis)
            region[axis] = AxisScale(Filter::nearest, from[axis], to[axis]).reach(region[axis]);
        return region;
    };
    PixelKernel::built_in(
        device, "ops/resample_nearest.cl",
        {.footprint = footprint, .defines = conversion_defines(shape_of(both[0]).format, shape_of(both[1]).format)})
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
        const AxisScale scale(filter, from.extent[axis], to.extent[axis]);
        passes.push_back(
            {.axis = axis,
             .kernel =
                 PixelKernel::built_in(device, "ops/resample_axis.cl", {.defines = {{"AXIS", std::to_string(axis)}}}),
             .reach = [scale](const Interval& own) { return scale.reach(own); },
             .arguments = [scale](const Interval& own) { return scale.arguments(own); },
             .table_bytes =
                 [scale](const Interval& own) { return own.size() * (scale.most_taps() + 2) * sizeof(float); }});
    }
    run_passes(device, source, target, passes, Border::clamp);
}

Image resample(const Image& source, Extent size, Filter filter) {
    Image target = image_like(source, resized(source.shape(), size));
    resample(source.device(), source, target, filter);
    return target;
}

}  // namespace pelwave
