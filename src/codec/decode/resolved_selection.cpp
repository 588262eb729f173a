#include "codec/decode/resolved_selection.hpp"

#include <numeric>

#include "codec/decode/selected_metadata.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

Rect region_on_grid(const Rect& picture, const Box& box, std::vector<std::string>& warnings) {
    const Extent size = picture.extent();
    if (box.x >= size.width || box.y >= size.height) {
        fail(ErrorKind::argument, "the region starts at ({}, {}), outside the picture of {}x{}", box.x, box.y,
             size.width, size.height);
    }
    const auto width = static_cast<std::int64_t>(std::min(box.width, size.width - box.x));
    const auto height = static_cast<std::int64_t>(std::min(box.height, size.height - box.y));
    if (box.width > size.width - box.x || box.height > size.height - box.y) {
        warnings.push_back(fmt::format("the region reaches outside the picture of {}x{}, and is cut to {}x{}",
                                       size.width, size.height, width, height));
    }
    const std::int64_t x = picture.x0 + static_cast<std::int64_t>(box.x);
    const std::int64_t y = picture.y0 + static_cast<std::int64_t>(box.y);
    return {x, y, x + width, y + height};
}

/// The samples of a component that lie at or before those of a finer grid, as far as it has any.
Rect samples_under(const Rect& fine, Extent fine_spacing, const ComponentSize& component, const Rect& whole) {
    if (fine.empty()) return {};
    const auto across = [&](std::int64_t x) {
        return std::clamp(x * static_cast<std::int64_t>(fine_spacing.width) / component.dx, whole.x0, whole.x1 - 1);
    };
    const auto down = [&](std::int64_t y) {
        return std::clamp(y * static_cast<std::int64_t>(fine_spacing.height) / component.dy, whole.y0, whole.y1 - 1);
    };
    return {across(fine.x0), down(fine.y0), across(fine.x1 - 1) + 1, down(fine.y1 - 1) + 1};
}

[[noreturn]] void fail_for_no_samples(int component) {
    fail(ErrorKind::argument, "component {} has no sample in this region at this reduction", component);
}

}  // namespace

OutputColour output_colour_of(const Selection& selection, int file_bits) {
    const std::string& name = selection.output_colour;
    OutputColour output{named_colour(name.empty() ? "srgb" : name, selection.output_ycbcr), selection.output_bits};
    if (output.bits == 0)
        output.bits = output.is_float()                               ? 16
                      : output.colour.transfer == TransferCurve::srgb ? 8
                                                                      : std::clamp(file_bits, 8, 16);
    if (!name.empty() && selection.colours == Colours::components)
        fail(ErrorKind::argument, "the components as they are coded have no output colour");
    if (output.is_float() && (selection.output_ycbcr || (output.bits != 16 && output.bits != 32)))
        fail(ErrorKind::argument, "linear light is given as RGB floats of 16 or 32 bits");
    if (!output.is_float() && (output.bits < 8 || output.bits > 16))
        fail(ErrorKind::argument, "the finished picture has 8 to 16 bits, not {}", output.bits);
    return output;
}

ResolvedSelection::ResolvedSelection(const FileStructure& file, const Headers& main, const Selection& options)
    : reduce(options.reduce),
      layers(options.layers.value_or(DecodeWindow().layers)),
      metadata(file.metadata),
      warnings(file.warnings) {
    const ImageSize& size = main.parameters.size;
    // What the boxes say of colours is true of the components only if those are the channels.
    const bool passes_over_boxes = options.colours == Colours::components &&
                                   (!file.palette.empty() || !file.mapping.empty() || !file.definitions.empty());
    const Channels channels = passes_over_boxes ? channels_of({}, main) : channels_of(file, main);
    warnings.insert(warnings.end(), channels.warnings.begin(), channels.warnings.end());
    recipe.sources = channels.sources;
    if (channels.palette_entries > 0) recipe.palette = file.palette;
    outputs = channels.infos;
    if (reduce > 0 && !recipe.palette.empty())
        warnings.emplace_back("a reduction blends the palette's indices, which gives false colours");
    if (options.is_finished()) {
        finish(channels, size, options);
    } else if (!passes_over_boxes) {
        channels.describe(metadata);
    }
    const bool has_guessed_alpha = metadata.alpha != Alpha::none && channels.alpha == Alpha::none;
    if (!options.components.empty()) keep_only(options.components);
    if (has_guessed_alpha && !options.components.empty() && std::ranges::count(options.components, 3) == 0)
        warnings.emplace_back("the last component is taken for alpha, and is left out");
    if (metadata.colour_space == ColourSpace::lab && !is_coded_as_icc_lab(channels)) {
        warnings.emplace_back(
            "the CIELab samples stay as they are, but other formats give them other ranges, so that "
            "the picture's colours are off there; colours=srgb converts it");
    }

    area = (options.region ? region_on_grid(size.area, *options.region, warnings) : size.area).band(reduce);
    for (const ChannelSource& source : recipe.sources) {
        if (size.component_area(size.area, source.component).band(reduce).empty())
            fail_for_no_samples(source.component);
    }
    for (std::size_t output = 0; output < outputs.size(); ++output) {
        if (output_area(area, output).empty()) fail_for_no_samples(static_cast<int>(output));
        outputs[output].extent = output_area(area, output).extent();
    }
    select_metadata(*this, size, options);
}

void ResolvedSelection::finish(const Channels& channels, const ImageSize& size, const Selection& options) {
    const OutputColour output = output_colour_of(options, channels.infos[0].bits);
    ColourRecipe& colours =
        recipe.finish.emplace(colour_recipe(channels, is_cinema_profile(size.rsiz), output, warnings));
    const std::size_t used = colour_count(colours.space) + (colours.alpha == Alpha::none ? 0 : 1);
    if (used < outputs.size()) {
        warnings.push_back(
            fmt::format("of {} channels, only the {} that are colour or alpha are used", outputs.size(), used));
    }
    recipe.sources.resize(used);
    ComponentInfo finished{{}, output.bits, output.is_float(), outputs[0].subsampling, output.is_float()};
    for (const ComponentInfo& channel : std::span(outputs).first(used)) {
        finished.subsampling = {std::min(finished.subsampling.width, channel.subsampling.width),
                                std::min(finished.subsampling.height, channel.subsampling.height)};
    }
    outputs.assign(colours.alpha == Alpha::none ? 3 : 4, finished);
    colours.picks.resize(outputs.size());
    std::iota(colours.picks.begin(), colours.picks.end(), 0);
    metadata.colour_space = options.output_ycbcr ? ColourSpace::sycc : ColourSpace::rgb;
    metadata.colour = normalised(output.colour, options.output_ycbcr);
    if (colours.alpha != Alpha::none) metadata.alpha = Alpha::straight;
}

void ResolvedSelection::keep_only(const std::vector<int>& kept) {
    std::vector<ComponentInfo> infos;
    std::vector<ChannelSource> sources;
    int in_place = 0;
    for (const int index : kept) {
        if (index >= std::ssize(outputs)) {
            fail(ErrorKind::argument, "there is no component {}: the picture has {}, numbered from 0", index,
                 outputs.size());
        }
        in_place += index == in_place && in_place == std::ssize(infos) ? 1 : 0;
        infos.push_back(outputs[index]);
        if (!recipe.finish) sources.push_back(recipe.sources[index]);
    }
    outputs = std::move(infos);
    if (recipe.finish) {
        recipe.finish->picks = kept;
    } else {
        recipe.sources = std::move(sources);
    }
    const int colours = colour_count(metadata.colour_space);
    if (in_place <= colours) metadata.alpha = Alpha::none;
    if (in_place >= colours && colours > 0) return;
    // Luma alone is grey of the same range.
    const bool is_luma = metadata.colour && metadata.colour_space == ColourSpace::sycc && kept == std::vector{0};
    metadata.colour_space = is_luma ? ColourSpace::grey : ColourSpace::unknown;
    metadata.colour = is_luma ? normalised(metadata.colour, false) : std::nullopt;
    metadata.icc_profile.clear();
}

DecodeWindow ResolvedSelection::window_for(const ImageSize& size, const Rect& part, bool colour_transform) const {
    DecodeWindow window{reduce, layers, std::vector<Rect>(size.components.size())};
    std::vector<Rect>& windows = window.windows;
    for (const ChannelSource& source : recipe.sources) {
        const auto c = static_cast<std::size_t>(source.component);
        windows[c] = size.component_area(part, c);
        if (!recipe.finish) continue;
        windows[c] = samples_under(output_area(part, 0), outputs[0].subsampling, size.components[c],
                                   size.component_area(size.area, c).band(reduce));
    }
    if (colour_transform) windows[0] = windows[1] = windows[2] = windows[0].join(windows[1]).join(windows[2]);
    return window;
}

}  // namespace pelwave::detail
