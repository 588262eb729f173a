#include "reshape.hpp"

namespace pelwave::cli {

namespace {

constexpr const char* channel_kernel = R"(
PIXEL_KERNEL void map_channels(Position at, INPUT(source), OUTPUT(target), int alpha_power) {
    float4 pixel = read(source, at.x, at.y);
    if (components_of(source) <= 2) pixel = (float4)(pixel.xxx, components_of(source) == 2 ? pixel.y : 1);
    if (alpha_power > 0) pixel.xyz *= pixel.w;
    if (alpha_power < 0 && pixel.w > 0) pixel.xyz /= pixel.w;
    const float grey = components_of(source) <= 2 ? pixel.x : dot(pixel.xyz, (float3)(0.2126f, 0.7152f, 0.0722f));
    write(target, components_of(target) <= 2 ? (float4)(grey, pixel.www) : pixel);
})";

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
    const bool weighs_by_alpha = resizes && filter != Filter::nearest && has_alpha(from) && has_alpha(to);
    if (from.components() == to.components() && !weighs_by_alpha) {
        return resample(device, normalised(source), normalised(target), filter);
    }
    const Kernel map_channels(device, channel_kernel);
    if (!resizes) return map_channels.run({normalised(source), normalised(target), 0});

    const Format floats(SampleType::f32, to.components());
    const HostImage before({from.extent, floats});
    const HostImage after({to.extent, floats});
    map_channels.run({normalised(source), before.view(), weighs_by_alpha ? 1 : 0});
    resample(device, before.view(), after.view(), filter);
    map_channels.run({after.view(), normalised(target), weighs_by_alpha ? -1 : 0});
}

}  // namespace pelwave::cli
