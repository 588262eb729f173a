#include "codec/tiled/open_tiles.hpp"

#include <bit>
#include <cmath>

#include "codec/decode/open_request.hpp"
#include "codec/encode/encode_parameters.hpp"
#include "codestream/file_info.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

Rect rect_of(const Extent& extent) {
    return {0, 0, static_cast<std::int64_t>(extent.width), static_cast<std::int64_t>(extent.height)};
}

/// Whether a level is the picture halved so many times. Writers round either way.
bool is_halved(const Extent& level, const Extent& full, int times) {
    const auto fits = [times](std::size_t side, std::size_t whole) {
        return std::abs(static_cast<double>(side) - std::ldexp(static_cast<double>(whole), -times)) < 1.5;
    };
    return fits(level.width, full.width) && fits(level.height, full.height);
}

/// Reduced tiles must still meet at whole pixels.
int most_halvings(const PyramidLevel& level) {
    const auto along = [](std::size_t tile, std::size_t side) {
        return tile >= side ? max_levels : std::countr_zero(tile);
    };
    return std::min(along(level.tile.width, level.extent.width), along(level.tile.height, level.extent.height));
}

TiledPicture checked_picture(TiledPicture picture) {
    const auto is_bad = [](const PyramidLevel& level) {
        const auto [least, most] =
            std::minmax({level.extent.width, level.extent.height, level.tile.width, level.tile.height});
        return least == 0 || most > INT32_MAX || !level.read_tile;
    };
    if (picture.levels.empty() || picture.planes < 1 || std::ranges::any_of(picture.levels, is_bad))
        fail(ErrorKind::argument, "a tiled picture needs levels, each with sizes of 1 to 2^31 - 1 and a way to read");
    return picture;
}

}  // namespace

OpenTiles::OpenTiles(TiledPicture tiles, const ReaderOptions& chosen)
    : picture(checked_picture(std::move(tiles))), options(chosen) {
    read_first_tile();
    ImageSize& size = headers_.parameters.size;
    const Channels own = channels_of(structure_, headers_);
    ContainerLabels labels{picture.metadata};
    labels.order = picture.order;
    labels.widens_halves = picture.widens_halves;
    ColourSpace& space = labels.metadata.colour_space;
    // Boxes know better than a tag that was chosen for its compression.
    const bool has_boxes = structure_.container != Container::bare;
    if (is_chroma_subsampled(own.infos) || (has_boxes && own.label.space == ColourSpace::sycc)) {
        space = ColourSpace::sycc;
    } else if (has_boxes && space == ColourSpace::sycc && own.label.space == ColourSpace::rgb) {
        space = ColourSpace::rgb;
    }
    converts_ycbcr_ = space == ColourSpace::sycc && picture.planes == 1 && size.components[0].bits == 8;
    if (picture.planes > 1) {
        size.components.assign(picture.planes, ComponentSize(size.components[0]));
        std::vector<ComponentParameters>& codings = headers_.parameters.defaults.components;
        codings.assign(picture.planes, ComponentParameters(codings[0]));
    }
    size.area = rect_of(picture.levels[0].extent);
    size.first_tile = rect_of(picture.levels[0].tile);
    headers_.comments.clear();
    ContainerLabels colours = labels;
    colours.metadata = {.colour_space = space,
                        .icc_profile = labels.metadata.icc_profile,
                        .alpha = labels.metadata.alpha,
                        .colour = labels.metadata.colour};
    profile_labels_ = std::make_shared<ContainerLabels>(colours);
    colours.metadata = {.colour_space = space, .alpha = labels.metadata.alpha};
    plain_labels_ = std::make_shared<ContainerLabels>(colours);
    structure_ = plain_structure_ = {.container = structure_.container, .codestream = {}, .warnings = picture.warnings};
    apply_labels(labels, size, structure_);
    apply_labels(*plain_labels_, size, plain_structure_);
}

/// A damaged tile must not spoil the others, so a few are tried.
void OpenTiles::read_first_tile() {
    constexpr int most_tries = 16;
    const PyramidLevel& level = picture.levels[0];
    const std::size_t count =
        divide_up(level.extent.width, level.tile.width) * divide_up(level.extent.height, level.tile.height);
    std::optional<Error> first_error;
    for (std::size_t tile = 0, tries = 0; tile < count && tries < most_tries; ++tile) {
        try {
            const std::vector<std::uint8_t> bytes = level.read_tile(tile);
            if (bytes.empty()) continue;
            const MemorySource source(bytes);
            const OpenFile file(source, options);
            headers_ = file.main;
            structure_ = file.structure;
            return;
        } catch (const Error& error) {
            ++tries;
            if (!first_error) first_error.emplace(error.kind(), fmt::format("tile {}: {}", tile, error.what()));
        }
    }
    if (const auto samples = level.read_samples && !first_error ? level.read_samples(0) : std::nullopt) {
        headers_.parameters = parameters_for(samples->shape(), {.levels = 5});
        return;
    }
    throw first_error.value_or(Error(ErrorKind::corrupt, "the picture's tiles are all absent"));
}

Selection OpenTiles::with_own_colours(Selection selection) const {
    check_selection(selection);
    if (selection.is_finished() && picture.planes > 1)
        fail(ErrorKind::unsupported, "each component has tiles of its own; decode without colours=srgb");
    if (selection.colours == Colours::channels && converts_ycbcr_) selection.colours = Colours::srgb;
    return selection;
}

TiledSelection OpenTiles::fit_to_level(ResolvedSelection& whole, const Selection& selection) const {
    TileDecoding tiles{this, 0, selection, nullptr};
    Selection& of_tiles = tiles.selection;
    of_tiles.planar = false;
    of_tiles.region.reset();
    if (whole.recipe.finish) {
        tiles.labels = selection.is_finished() ? profile_labels_ : plain_labels_;
        if (!selection.is_finished()) of_tiles.colours = Colours::srgb;
    } else if (selection.colours == Colours::channels && (!picture.order.empty() || picture.widens_halves)) {
        tiles.labels = plain_labels_;
    } else {
        of_tiles.colours = Colours::components;
    }
    for (std::size_t level = 1; level < picture.levels.size(); ++level) {
        for (int left = 0; left < of_tiles.reduce; ++left) {
            if (!is_halved(picture.levels[level].extent, picture.levels[0].extent, selection.reduce - left)) continue;
            tiles.level = level;
            of_tiles.reduce = left;
        }
    }
    const PyramidLevel& level = picture.levels[tiles.level];
    const int most = std::min(most_halvings(level), headers_.parameters.defaults.components[0].coding.levels);
    if (of_tiles.reduce > most) {
        fail(ErrorKind::argument, "the picture's levels and tiles allow a reduction of {}, but not of {}",
             selection.reduce - of_tiles.reduce + most, selection.reduce);
    }
    const Rect area = whole.area.intersect(rect_of(level.extent).band(of_tiles.reduce));
    if (area.empty()) fail(ErrorKind::argument, "the region has no pixel at this reduction");
    const double samples = static_cast<double>(area.extent().pixels()) * static_cast<double>(whole.outputs.size());
    if (samples > static_cast<double>(options.limits.samples)) {
        fail(ErrorKind::limit, "the picture has {:.0f} samples, past the limit of {} (limits.samples)", samples,
             options.limits.samples);
    }
    for (ComponentInfo& output : whole.outputs) {
        output.extent =
            area.subsampled(static_cast<int>(output.subsampling.width), static_cast<int>(output.subsampling.height))
                .extent();
    }
    return {std::move(tiles), area, std::move(whole.outputs), std::move(whole.warnings)};
}

TiledSelection OpenTiles::resolve(const Selection& selection) const {
    ResolvedSelection whole(plain_structure_, headers_, with_own_colours(selection));
    return fit_to_level(whole, selection);
}

FileInfo OpenTiles::header() const {
    FileInfo info = file_info(MemorySource({}), structure_, headers_);
    info.bytes = picture.bytes;
    info.comments = picture.comments;
    info.tile_parts = info.tiles;
    info.file_format = picture.file_format;
    for (const PyramidLevel& level : picture.levels) info.pyramid.push_back(level.extent);
    if (converts_ycbcr_) {
        info.channels.assign(info.channels.size(), ComponentInfo(info.channels[0]));
        info.metadata.colour_space = ColourSpace::rgb;
    }
    return info;
}

FileInfo OpenTiles::info(const Selection& selection) const {
    ResolvedSelection whole(structure_, headers_, with_own_colours(selection));
    TiledSelection fitted = fit_to_level(whole, selection);
    FileInfo info = header();
    // Turning Y'CbCr into RGB applies no profile.
    if (converts_ycbcr_ && fitted.tiles.labels == plain_labels_ && whole.metadata.colour_space == ColourSpace::rgb)
        whole.metadata.icc_profile = std::move(info.metadata.icc_profile);
    info.extent = fitted.area.extent();
    info.channels = std::move(fitted.outputs);
    info.mapping.clear();
    info.metadata = std::move(whole.metadata);
    info.warnings = std::move(fitted.warnings);
    return info;
}

}  // namespace pelwave::detail
