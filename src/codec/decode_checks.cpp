#include "codec/decode_checks.hpp"

#include "image/shape.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

void check_depth(int bits) {
    if (bits > 16) fail(ErrorKind::unsupported, "samples of {} bits are not supported; the most is 16", bits);
}

[[noreturn]] void fail_for_differing_components() {
    fail(ErrorKind::unsupported,
         "the components differ in size, depth or sign, so they must be decoded one by one (.pgx)");
}

}  // namespace

void check_decodable(const FileStructure& file, const Parameters& parameters) {
    for (const ComponentSize& component : parameters.size.components) check_depth(component.bits);
    if (!file.palette.empty()) fail(ErrorKind::unsupported, "palettes are not supported");
}

Shape shape_of(const std::vector<ComponentInfo>& components, bool planar) {
    const ComponentInfo& first = components.at(0);
    for (const ComponentInfo& other : components) {
        if (other.subsampling != first.subsampling || other.bits != first.bits || other.is_signed != first.is_signed) {
            fail_for_differing_components();
        }
    }
    check_depth(first.bits);
    const int count = static_cast<int>(components.size());
    const int channels = planar || count > 4 ? 1 : count;
    const Shape shape{first.extent, Format::integer(first.bits, first.is_signed, channels), count / channels};
    check_shape(shape);
    return shape;
}

FrameLayout planes_of(const std::vector<ComponentInfo>& components) {
    const ComponentInfo& first = components.at(0);
    check_depth(first.bits);
    FrameLayout layout{first.extent, static_cast<int>(components.size()), first.bits, first.is_signed};
    if (layout.components >= 3) {
        const Extent& chroma = components[1].subsampling;
        layout.chroma_spacing = {divide_up(chroma.width, first.subsampling.width),
                                 divide_up(chroma.height, first.subsampling.height)};
        layout.is_ycbcr = layout.is_subsampled();
    }
    for (int c = 0; c < layout.components; ++c) {
        const ComponentInfo& other = components[c];
        if (other.extent != layout.extent_of(c) || other.bits != first.bits || other.is_signed != first.is_signed) {
            fail_for_differing_components();
        }
    }
    validate(layout);
    return layout;
}

}  // namespace pelwave::detail
