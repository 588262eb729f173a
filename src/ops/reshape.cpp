#include <pelwave/filter.hpp>

#include "image/kernel/pixel_kernel.hpp"

namespace pelwave {

namespace {

template <typename View>
View normalised(const View& view) {
    const Format& format = view.shape().format;
    return format.is_float() ? view : view.as(format.normalised());
}

}  // namespace

void reshape(const Device& device, const HostView& source, const WritableView& target, Filter filter) {
    const Shape& from = source.shape();
    const Shape& to = target.shape();
    const bool resizes = from.extent != to.extent;
    const bool weighs_by_alpha = resizes && filter != Filter::nearest && ends_in_alpha(from) && ends_in_alpha(to);
    if (from.components() == to.components() && !weighs_by_alpha) {
        return resample(device, normalised(source), normalised(target), filter);
    }
    const auto map_channels = detail::PixelKernel::built_in(device, "ops/map_channels.cl");
    if (!resizes) return map_channels.run({normalised(source), normalised(target), 0});

    const Format floats(SampleType::f32, to.components());
    const HostImage before({from.extent, floats});
    const HostImage after({to.extent, floats});
    map_channels.run({normalised(source), before.view(), weighs_by_alpha ? 1 : 0});
    resample(device, before.view(), after.view(), filter);
    map_channels.run({after.view(), normalised(target), weighs_by_alpha ? -1 : 0});
}

}  // namespace pelwave
