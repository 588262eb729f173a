#include "codestream/channels.hpp"

#include <numeric>

#include "codestream/box_types.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

std::vector<ChannelSource> mapped_channels(const FileStructure& file, const ImageSize& size, Channels& channels) {
    std::vector<ChannelSource> sources = file.mapping;
    if (sources.empty()) {
        if (!file.palette.empty())
            channels.warnings.emplace_back("no box maps the palette to a component, so it is ignored");
        for (int c = 0; c < std::ssize(size.components); ++c) sources.push_back({c});
    }
    // Some writers mark every channel of a palette as direct.
    const auto is_first_itself = [](const ChannelSource& source) { return source == ChannelSource{}; };
    if (file.mapping.size() == file.palette.size() && size.components.size() == 1 && !file.palette.empty() &&
        std::ranges::all_of(sources, is_first_itself)) {
        channels.warnings.emplace_back("the component mapping passes over the palette, which is applied all the same");
        for (int c = 0; c < std::ssize(sources); ++c) sources[c].column = c;
    }
    for (const ChannelSource& source : sources) {
        if (source.component >= std::ssize(size.components)) {
            fail(ErrorKind::corrupt, "corrupt: the boxes map component {} of {}", source.component,
                 size.components.size());
        }
        if (source.column >= std::ssize(file.palette)) {
            fail(ErrorKind::corrupt, "corrupt: the boxes map column {} of a palette of {}", source.column,
                 file.palette.size());
        }
    }
    return sources;
}

/// By channel: colours by their number, then the picture's opacity, then all else.
std::vector<int> channel_ranks(const FileStructure& file, std::size_t count, Channels& channels) {
    constexpr int opacity = 0x10000;
    std::vector<int> ranks(count, opacity + 1);
    for (const ChannelDefinition& definition : file.definitions) {
        if (static_cast<std::size_t>(definition.channel) >= count) {
            fail(ErrorKind::corrupt, "corrupt: the boxes define channel {} of {}", definition.channel, count);
        }
        int& rank = ranks[definition.channel];
        const bool is_opacity =
            definition.type == channel_type::alpha || definition.type == channel_type::premultiplied_alpha;
        if (definition.type == channel_type::colour && definition.association != channel_type::unspecified) {
            rank = std::min(rank, definition.association);
        } else if (is_opacity && channels.alpha == Alpha::none && rank > opacity) {
            channels.alpha = definition.type == channel_type::alpha ? Alpha::straight : Alpha::premultiplied;
            rank = opacity;
        }
    }
    // Where the colours are not all defined, they are the first of the other channels.
    auto undefined = colour_count(file.metadata.colour_space) -
                     std::ranges::count_if(ranks, [](int rank) { return rank < opacity; });
    for (int& rank : ranks) {
        if (rank > opacity && undefined-- > 0) rank = opacity - 1;
    }
    return ranks;
}

}  // namespace

Channels channels_of(const FileStructure& file, const ImageSize& size) {
    Channels channels;
    if (file.declared_extent &&
        (file.declared_extent != size.area.extent() || file.declared_components != size.components.size())) {
        channels.warnings.emplace_back("the image header box gives another size than the codestream, which counts");
    }
    const std::vector<ChannelSource> mapped = mapped_channels(file, size, channels);
    const std::vector<int> ranks = channel_ranks(file, mapped.size(), channels);
    std::vector<std::size_t> order(mapped.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t channel) { return ranks[channel]; });

    const std::vector<ComponentInfo> components = size.component_infos();
    for (const std::size_t channel : order) {
        const ChannelSource& source = channels.sources.emplace_back(mapped[channel]);
        ComponentInfo& info = channels.infos.emplace_back(components[source.component]);
        if (source.column < 0) continue;
        const PaletteColumn& column = file.palette[source.column];
        info = {info.extent, column.bits, column.is_signed, info.subsampling};
    }
    if (std::ssize(order) <= colour_count(file.metadata.colour_space)) channels.alpha = Alpha::none;
    channels.label = {
        .space = file.metadata.colour_space, .name = file.colour_space, .icc_profile = file.metadata.icc_profile};
    channels.palette_entries = file.palette.empty() ? 0 : file.palette[0].entries.size();
    return channels;
}

Channels channels_of(const FileStructure& file, const Headers& headers) {
    return channels_of(file, headers.parameters.size);
}

void Channels::describe(Metadata& metadata) const {
    metadata.colour_space = label.space;
    metadata.icc_profile = label.icc_profile;
    metadata.colour = label.colour;
    metadata.alpha = alpha;
}

}  // namespace pelwave::detail
