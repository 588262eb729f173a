#include <pelwave/filter.hpp>

#include <array>

#include "image/conversion.hpp"
#include "image/shape.hpp"
#include "image/storage/patch.hpp"
#include "ops/separable.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

int radius_of(const std::vector<float>& weights) {
    return static_cast<int>(weights.size() / 2);
}

/// Whether the window of a few pixels fits a work-item's registers.
bool suits_one_kernel(const Device& device, const Shape& shape, const SeparableFilter& filter) {
    const int halo = std::max(radius_of(filter.across), radius_of(filter.down));
    return !device.is_host() && !filter.across.empty() && !filter.down.empty() && shape.dimensions != Dimensions::d3 &&
           halo <= 3 && std::min(shape.components(), 4) * (4 + 2 * halo) * (1 + 2 * halo) <= 120;
}

void convolve_in_one_kernel(const Device& device, const Input& source, const Output& target,
                            const SeparableFilter& filter) {
    const int across = radius_of(filter.across), down = radius_of(filter.down);
    const KernelOptions options{.halo = std::max(across, down),
                                .border = filter.border,
                                .defines = {{"ACROSS", std::to_string(across)}, {"DOWN", std::to_string(down)}}};
    std::vector<float> weights = filter.across;
    weights.insert(weights.end(), filter.down.begin(), filter.down.end());
    weights.resize(16);
    const std::vector<Picture> both = with_common_meaning({source.picture(), target.picture()});
    PixelKernel::built_in(device, "ops/convolve_both_ways.cl", options).run({both[0], both[1], weights});
}

}  // namespace

void convolve(const Device& device, const Input& source, const Output& target, const SeparableFilter& filter) {
    const Shape shape = source.shape();
    check_same_components(shape, target.shape());
    check_convertible(shape, target.shape());
    std::vector<AxisPass> passes;
    for (int axis = 0; axis < 3; ++axis) {
        const std::vector<float>& weights = *std::array{&filter.across, &filter.down, &filter.deep}.at(axis);
        if (weights.empty()) continue;
        constexpr std::size_t most_weights = 65535;
        if (weights.size() % 2 == 0 || weights.size() > most_weights) {
            fail(ErrorKind::argument, "a filter has an odd number of weights up to {}, not {}", most_weights,
                 weights.size());
        }
        if (!is_spatial(shape.dimensions, axis)) {
            fail(ErrorKind::argument, "a picture of {} has no neighbours along {} to filter", to_string(shape),
                 "xyz"[axis]);
        }
        const int radius = radius_of(weights);
        KernelOptions options{.border = filter.border, .defines = {{"AXIS", std::to_string(axis)}}};
        if (!device.is_host()) options.defines["RADIUS"] = std::to_string(radius);
        passes.push_back({.axis = axis,
                          .kernel = PixelKernel::built_in(device, "ops/convolve.cl", options),
                          .reach = [radius](const Interval& own) { return own.widened(radius); },
                          .arguments = [weights](const Interval&) { return PassArguments{{Argument(weights)}}; },
                          .table_bytes = [weights](const Interval&) { return weights.size() * sizeof(float); },
                          .halo = radius});
    }
    if (suits_one_kernel(device, shape, filter)) return convolve_in_one_kernel(device, source, target, filter);
    run_passes(device, source, target, std::move(passes), filter.border, "convolve");
}

Image convolve(const Image& source, const SeparableFilter& filter) {
    Image target = image_like(source, source.shape());
    convolve(source.device(), source, target, filter);
    return target;
}

Expression convolve(const Expression& source, const SeparableFilter& filter) {
    return deferred(source.device(), source.shape(),
                    [&](const Output& target) { convolve(source.device(), source, target, filter); });
}

}  // namespace pelwave
