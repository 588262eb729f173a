#include <pelwave/filter.hpp>

#include "image/kernel/pixel_kernel.hpp"
#include "image/shape.hpp"

namespace pelwave {

using namespace detail;

namespace {

Format as_normalised(const Format& format) {
    return format.is_float() ? format : format.normalised();
}

Expression with_channels(const Expression& source, const Shape& shape, int alpha_power) {
    return deferred(source.device(), shape, [&](const Output& target) {
        PixelKernel::built_in(source.device(), "ops/map_channels.cl").run({source, target, alpha_power});
    });
}

Expression reshaped_fractions(const Expression& source, const Shape& to, Filter filter) {
    const Shape& from = source.shape();
    const bool resizes = from.extent != to.extent;
    const bool weighs_by_alpha = resizes && filter != Filter::nearest && ends_in_alpha(from) && ends_in_alpha(to);
    if (from.components() == to.components() && !weighs_by_alpha)
        return deferred(source.device(), to,
                        [&](const Output& target) { resample(source.device(), source, target, filter); });
    if (!resizes) return with_channels(source, to, 0);
    const Shape floats = reformatted(resized(to, from.extent), Format(SampleType::f32, to.components()));
    const Expression before = with_channels(source, floats, weighs_by_alpha ? 1 : 0);
    return with_channels(resample(before, to.extent, filter), to, weighs_by_alpha ? -1 : 0);
}

}  // namespace

Expression reshape(const Expression& source, const Shape& shape, Filter filter) {
    Shape fractions = shape;
    fractions.format = as_normalised(shape.format);
    return reshaped_fractions(source.as(as_normalised(source.shape().format)), fractions, filter).as(shape.format);
}

void reshape(const Device& device, const HostView& source, const WritableView& target, Filter filter) {
    reshape(lazy(device, source), target.shape(), filter).evaluate(target);
}

}  // namespace pelwave
