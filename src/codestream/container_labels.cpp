#include "codestream/box_types.hpp"
#include "codestream/boxes.hpp"
#include "codestream/colour_boxes.hpp"

namespace pelwave::detail {

namespace {

std::optional<ColourLabel> label_for(const Metadata& metadata) {
    const ColourSpace space = metadata.colour_space;
    if (colour_count(space) == 0 || space == ColourSpace::lab) return std::nullopt;
    if (!metadata.icc_profile.empty()) {
        ColourLabel label = profile_label(metadata.icc_profile);
        // A profile is that of the RGB which Y'CbCr stands for.
        if (space == ColourSpace::sycc && label.space == ColourSpace::rgb) label.space = space;
        if (label.space == space && label.fault.empty() && !(label.colour && space == ColourSpace::sycc)) return label;
    }
    ColourLabel label = enumerated_label(space == ColourSpace::grey   ? Enumerated::grey
                                         : space == ColourSpace::rgb  ? Enumerated::srgb
                                         : space == ColourSpace::sycc ? Enumerated::sycc
                                                                      : Enumerated::cmyk);
    if (space != ColourSpace::cmyk) label.colour = metadata.colour;
    return label;
}

/// Gives each unsigned sample the value that its bits have in two's complement.
PaletteColumn as_twos_complement(int bits) {
    PaletteColumn column{bits, true, std::vector<std::uint32_t>(std::size_t{1} << bits)};
    const auto count = static_cast<std::uint32_t>(column.entries.size());
    for (std::uint32_t value = 0; value < count; ++value)
        column.entries[value] = value < count / 2 ? value : value - count;
    return column;
}

}  // namespace

void apply_labels(const ContainerLabels& labels, const ImageSize& size, FileStructure& file) {
    const Metadata& stated = labels.metadata;
    file.metadata = stated;
    file.metadata.colour_space = ColourSpace::unknown;
    file.metadata.alpha = Alpha::none;
    file.metadata.icc_profile.clear();
    file.metadata.colour.reset();
    // A palette in the boxes has its own colours.
    if (!file.palette.empty()) return;
    if (std::optional<ColourLabel> label = label_for(stated)) file.labels.colours = {std::move(*label)};
    const int colours = colour_count(stated.colour_space);
    if (stated.alpha != Alpha::none && colours > 0 && colours < std::ssize(size.components)) {
        const int type = stated.alpha == Alpha::straight ? channel_type::alpha : channel_type::premultiplied_alpha;
        file.definitions = {{colours, type}};
    }
    if (!labels.order.empty() || labels.widens_halves) {
        file.mapping.resize(size.components.size());
        for (int channel = 0; channel < std::ssize(file.mapping); ++channel) {
            const int c = channel < std::ssize(labels.order) ? labels.order[channel] : channel;
            const bool is_half =
                c < std::ssize(size.components) && size.components[c].is_float() && size.components[c].bits == 16;
            file.mapping[channel] = {.component = c, .widens_half = labels.widens_halves && is_half};
        }
    }
    const ComponentSize& first = size.components[0];
    if (labels.is_signed && size.components.size() == 1 && !first.is_signed && first.bits <= 16) {
        file.palette = {as_twos_complement(first.bits)};
        file.mapping = {{0, 0}};
    }
}

}  // namespace pelwave::detail
