#include <pelwave/filter.hpp>

#include <array>

#include "image/shape.hpp"
#include "image/storage/patch.hpp"
#include "ops/separable.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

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
        const int radius = static_cast<int>(weights.size() / 2);
        KernelOptions options{.border = filter.border, .defines = {{"AXIS", std::to_string(axis)}}};
        if (!device.is_host()) options.defines["RADIUS"] = std::to_string(radius);
        passes.push_back({.axis = axis,
                          .kernel = PixelKernel::built_in(device, "ops/convolve.cl", options),
                          .reach = [radius](const Interval& own) { return own.widened(radius); },
                          .arguments = [&weights](const Interval&) { return PassArguments{{Argument(weights)}}; },
                          .table_bytes = [&weights](const Interval&) { return weights.size() * sizeof(float); },
                          .halo = radius});
    }
    run_passes(device, source, target, passes, filter.border);
}

Image convolve(const Image& source, const SeparableFilter& filter) {
    Image target = image_like(source, source.shape());
    convolve(source.device(), source, target, filter);
    return target;
}

}  // namespace pelwave
