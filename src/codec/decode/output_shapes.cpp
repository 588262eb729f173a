#include "codec/decode/output_shapes.hpp"

#include <algorithm>

#include "image/shape.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

[[noreturn]] void fail_for_differing_components() {
    fail(ErrorKind::unsupported,
         "the components differ in size, depth or sign, so they must be decoded one by one (.pgx) or finished "
         "(colours=srgb)");
}

}  // namespace

Format format_of(const ComponentInfo& component, int channels) {
    if (component.is_float) return Format(component.bits == 16 ? SampleType::f16 : SampleType::f32, channels);
    return Format::integer(component.bits, component.is_signed, channels);
}

Shape common_shape(const std::vector<ComponentInfo>& components, bool planar) {
    const ComponentInfo& first = components.at(0);
    if (std::ranges::count(components, first) != std::ssize(components)) fail_for_differing_components();
    const int count = static_cast<int>(components.size());
    const int channels = planar || count > 4 ? 1 : count;
    const Shape shape{first.extent, format_of(first, channels), count / channels};
    check_shape(shape);
    return shape;
}

std::vector<Shape> own_shapes(const std::vector<ComponentInfo>& components) {
    std::vector<Shape> shapes;
    shapes.reserve(components.size());
    for (const ComponentInfo& component : components) shapes.push_back(common_shape({component}, true));
    return shapes;
}

FrameLayout planes_of(const std::vector<ComponentInfo>& components) {
    const ComponentInfo& first = components.at(0);
    if (first.bits > 16 || first.is_float) {
        fail(ErrorKind::unsupported, "a frame holds integers of up to 16 bits, and the samples are {}",
             to_string(format_of(first)));
    }
    FrameLayout layout{first.extent, static_cast<int>(components.size()), first.bits, first.is_signed};
    if (layout.components >= 3) {
        const Extent& chroma = components[1].subsampling;
        layout.chroma_spacing = {divide_up(chroma.width, first.subsampling.width),
                                 divide_up(chroma.height, first.subsampling.height)};
        layout.is_ycbcr = layout.is_subsampled();
    }
    for (int c = 0; c < layout.components; ++c) {
        if (components[c].extent != layout.extent_of(c) || format_of(components[c]) != format_of(first))
            fail_for_differing_components();
    }
    validate(layout);
    return layout;
}

void check_target(const std::vector<ComponentInfo>& components, const Shape& target) {
    const Format& format = target.format;
    if (format.is_blue_first() || format.meaning() == Meaning::fixed_point) check_plain(target, "decoded into");
    check_flat(target, "decoded into");
    const Shape shape = common_shape(components, target.planes > 1);
    const bool has_room =
        is_plain_integer(format) ? format.bits() >= shape.format.bits() : format.bits() == shape.format.bits();
    const bool holds_samples = format.type() != SampleType::i64 && format.is_float() == shape.format.is_float() &&
                               has_room && format.is_signed() == shape.format.is_signed();
    if (target.extent != shape.extent || target.components() != shape.components() || !holds_samples) {
        fail(ErrorKind::argument, "the picture is {}, but the target is {}", to_string(shape), to_string(target));
    }
}

void check_target(const std::vector<ComponentInfo>& components, const std::vector<Shape>& planes) {
    if (planes.size() == 1) return check_target(components, planes[0]);
    std::size_t held = 0;
    for (const Shape& plane : planes) held += plane.components();
    if (held != components.size()) {
        fail(ErrorKind::argument, "the picture has {} components, but the target's planes hold {}", components.size(),
             held);
    }
    auto first = components.begin();
    for (const Shape& plane : planes) {
        check_target({first, first + plane.components()}, plane);
        first += plane.components();
    }
}

void check_target(const std::vector<ComponentInfo>& components, const FrameLayout& layout) {
    FrameLayout own = planes_of(components);
    own.is_ycbcr |= layout.is_ycbcr;
    own.interleaved = layout.interleaved;
    if (own != layout.plain()) {
        fail(ErrorKind::argument, "the picture is {}, but the target is {}", to_string(own), to_string(layout));
    }
}

void copy_to_part(const Image& decoded, const Output& target, const Box& box) {
    const Device& device = decoded.device();
    if (const auto* image = std::get_if<Image>(&target.picture())) {
        copy(decoded, image->crop(box));
        return device.finish();
    }
    if (const auto* view = std::get_if<WritableView>(&target.picture())) return download(decoded, view->crop(box));
    const auto consume = [&](Box piece, const HostView& pixels) {
        piece.x += box.x;
        piece.y += box.y;
        std::get<Consumer>(target.picture()).consume(piece, pixels);
    };
    copy(device, decoded, Consumer{resized(target.shape(), decoded.shape().extent), consume});
}

}  // namespace pelwave::detail
