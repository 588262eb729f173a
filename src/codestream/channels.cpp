#include "codestream/channels.hpp"

#include <numeric>
#include <set>

#include <fmt/core.h>

#include "codestream/box_types.hpp"
#include "codestream/label_choice.hpp"
#include "colour/colorimetry.hpp"

namespace pelwave::detail {

namespace {

using Sources = std::vector<ChannelSource>;
using Definitions = std::vector<ChannelDefinition>;

void check_image_header(const FileStructure& file, const ImageSize& size, Channels& channels) {
    const std::vector<int>& depths = file.labels.depths;
    const std::vector<ComponentSize>& components = size.components;
    if (file.declared_extent &&
        (file.declared_extent != size.area.extent() || file.declared_components != components.size())) {
        channels.warnings.emplace_back("the image header box gives another size than the codestream, which counts");
        return;
    }
    // Writers differ in the depth that they state for a palette or for floats.
    if (depths.empty() || !file.palette.empty() || components[0].sign_magnitude) return;
    bool agrees = depths.size() == 1 || depths.size() == components.size();
    for (std::size_t c = 0; agrees && c < components.size(); ++c)
        agrees = depths[std::min(c, depths.size() - 1)] == components[c].depth_code();
    if (!agrees)
        channels.warnings.emplace_back("the boxes give another depth or sign than the codestream, which counts");
}

/// Why the component mapping cannot be followed; or empty.
std::string mapping_fault(const FileStructure& file, const ImageSize& size) {
    for (const ChannelSource& source : file.mapping) {
        if (source.component >= std::ssize(size.components))
            return fmt::format("the boxes map component {} of {}", source.component, size.components.size());
        if (source.column >= std::ssize(file.palette))
            return fmt::format("the boxes map column {} of a palette of {}", source.column, file.palette.size());
    }
    if (file.palette.empty()) return {};
    if (file.mapping.empty()) return "no box maps the palette to a component";
    if (file.mapping.size() < 2 || std::ranges::count(file.mapping, file.mapping[0]) < std::ssize(file.mapping))
        return {};
    // Some writers mark every channel as direct, or leave every column at 0.
    return file.mapping.size() == file.palette.size() ? "the component mapping passes over the palette" : "";
}

Sources mapped_channels(const FileStructure& file, const ImageSize& size, Channels& channels) {
    const std::string fault = mapping_fault(file, size);
    if (fault.empty() && !file.mapping.empty()) return file.mapping;
    // Indices come alone, or with alpha.
    const bool is_indexed = !file.palette.empty() && file.palette[0].entries.size() > 1 && size.components.size() <= 2;
    Sources sources;
    for (int column = 0; is_indexed && column < std::ssize(file.palette); ++column) sources.push_back({0, column});
    for (int c = is_indexed ? 1 : 0; c < std::ssize(size.components); ++c) sources.push_back({c});
    if (!fault.empty()) {
        channels.warnings.push_back(
            fault + (is_indexed ? "; it is applied to the first component" : "; the components are given as they are"));
    }
    return sources;
}

bool names_a_colour(const ChannelDefinition& definition) {
    return definition.type == channel_type::colour && definition.association != channel_type::unspecified;
}

bool names_alpha(const ChannelDefinition& definition) {
    return definition.type == channel_type::alpha || definition.type == channel_type::premultiplied_alpha;
}

/// Without those of channels that do not exist, and without the order of colours if two channels claim one.
Definitions sound_definitions(Definitions definitions, Channels& channels) {
    const auto is_absent = [&](const ChannelDefinition& one) { return one.channel >= std::ssize(channels.infos); };
    if (const auto absent = std::ranges::find_if(definitions, is_absent); absent != definitions.end()) {
        channels.warnings.push_back(fmt::format("the boxes define channel {} of {}, which is passed over",
                                                absent->channel, channels.infos.size()));
        std::erase_if(definitions, is_absent);
    }
    std::set<int> claimed;
    for (const ChannelDefinition& definition : definitions) {
        if (!names_a_colour(definition) || definition.association == 0) continue;
        if (claimed.insert(definition.association).second) continue;
        channels.warnings.push_back(
            fmt::format("the boxes define colour {} twice, so the channels keep their order", definition.association));
        std::erase_if(definitions, names_a_colour);
        break;
    }
    return definitions;
}

/// By channel: colours by their number, then the picture's opacity, then all else.
std::vector<int> channel_ranks(const Definitions& definitions, Channels& channels) {
    constexpr int opacity = 0x10000;
    const int colours = channels.label.colours;
    std::vector<int> ranks(channels.infos.size(), opacity + 1);
    if (std::ssize(ranks) <= std::max(colours, 1) && std::ranges::any_of(definitions, names_alpha)) {
        channels.warnings.emplace_back("the boxes mark one of the colours as alpha, so the channels keep their order");
        return ranks;
    }
    for (const ChannelDefinition& definition : definitions) {
        int& rank = ranks[definition.channel];
        if (names_a_colour(definition)) {
            rank = std::min(rank, definition.association);
        } else if (names_alpha(definition) && channels.alpha == Alpha::none && rank > opacity) {
            channels.alpha = definition.type == channel_type::alpha ? Alpha::straight : Alpha::premultiplied;
            rank = opacity;
        }
    }
    // Where the colours are not all defined, the first of the other channels fill the gaps.
    auto undefined = colours - std::ranges::count_if(ranks, [](int rank) { return rank < opacity; });
    int colour = 1;
    for (int& rank : ranks) {
        if (rank <= opacity || undefined-- <= 0) continue;
        while (std::ranges::count(ranks, colour) > 0) ++colour;
        rank = colour;
    }
    return ranks;
}

template <typename Value>
std::vector<Value> in_order(const std::vector<Value>& values, const std::vector<std::size_t>& order) {
    std::vector<Value> ordered;
    ordered.reserve(order.size());
    for (const std::size_t index : order) ordered.push_back(values[index]);
    return ordered;
}

}  // namespace

Channels channels_of(const FileStructure& file, const Headers& headers) {
    const ImageSize& size = headers.parameters.size;
    Channels channels;
    check_image_header(file, size, channels);
    channels.sources = mapped_channels(file, size, channels);
    const std::vector<ComponentInfo> components = size.component_infos();
    for (const ChannelSource& source : channels.sources) {
        ComponentInfo& info = channels.infos.emplace_back(components[source.component]);
        if (source.widens_half) info.bits = 32;
        if (source.column < 0) continue;
        const PaletteColumn& column = file.palette[source.column];
        info = {info.extent, column.bits, column.is_signed, info.subsampling};
        channels.palette_entries = column.entries.size();
    }

    const Definitions definitions = sound_definitions(file.definitions, channels);
    int defined_colours = 0;
    for (const ChannelDefinition& definition : definitions) {
        if (names_a_colour(definition)) defined_colours = std::max(defined_colours, definition.association);
    }
    choose_label(channels, file.labels.colours, defined_colours, headers);

    const std::vector<int> ranks = channel_ranks(definitions, channels);
    std::vector<std::size_t> order(ranks.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t channel) { return ranks[channel]; });
    channels.sources = in_order(channels.sources, order);
    channels.infos = in_order(channels.infos, order);
    complete_label(channels);

    // Writers of pictures guess alpha only where the colour space is unknown, so a guessed space brings it along.
    const ColourLabel& label = channels.label;
    const bool is_grey_or_rgb = label.space == ColourSpace::grey || label.space == ColourSpace::rgb;
    if (channels.may_end_in_alpha && is_grey_or_rgb && channels.alpha == Alpha::none &&
        std::ssize(order) == label.colours + 1) {
        channels.alpha = Alpha::straight;
    }
    return channels;
}

void Channels::describe(Metadata& metadata) const {
    metadata.colour_space = label.space;
    metadata.icc_profile = label.icc_profile;
    metadata.colour = label.colour;
    metadata.alpha = alpha;
    metadata.unread.insert(metadata.unread.end(), unread.begin(), unread.end());
}

Metadata colours_of_codestream(const Headers& headers) {
    const Channels channels = channels_of({}, headers);
    Metadata metadata{.colour_space = channels.label.space, .colour = channels.label.colour};
    if (metadata.colour_space != ColourSpace::unknown) return metadata;
    if (channels.infos.size() < 3) return {ColourSpace::grey};
    if (is_chroma_subsampled(channels.infos)) return {ColourSpace::sycc};
    if (!is_cinema_profile(headers.parameters.size.rsiz)) return {ColourSpace::rgb};
    return {.colour_space = ColourSpace::rgb, .colour = cinema_colour};
}

}  // namespace pelwave::detail
