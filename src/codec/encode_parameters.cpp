#include "codec/encode_parameters.hpp"

#include "codec/quantiser_steps.hpp"
#include "image/shape.hpp"
#include "support/band_order.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

bool has_sides_within(Extent extent, std::size_t least, std::size_t most) {
    const auto fits = [&](std::size_t side) { return std::has_single_bit(side) && side >= least && side <= most; };
    return fits(extent.width) && fits(extent.height);
}

SizeLog2 log2_of(Extent extent) {
    return {floor_log2(extent.width), floor_log2(extent.height)};
}

void check_encodable(const Shape& shape) {
    check_plain(shape, "encoded");
    if (shape.format.is_float() || size_of(shape.format.type()) > 2) {
        fail(ErrorKind::unsupported, "only 8 and 16-bit integer samples can be encoded, not {}", to_string(shape));
    }
    if (shape.extent.pixels() == 0)
        fail(ErrorKind::argument, "an empty picture ({}) cannot be encoded", to_string(shape));
    if (shape.components() > max_components) {
        fail(ErrorKind::limit, "{} components are past JPEG 2000's limit of {}", shape.components(), max_components);
    }
}

ImageSize size_for(const FrameLayout& layout, const EncodeOptions& options) {
    const auto rect_of = [](Extent extent) {
        return Rect{0, 0, static_cast<std::int64_t>(extent.width), static_cast<std::int64_t>(extent.height)};
    };
    ImageSize size{rsiz_ht, rect_of(layout.extent), rect_of(options.tile.value_or(layout.extent)), {}};
    for (int c = 0; c < layout.components; ++c) {
        const Extent spacing = layout.spacing_of(c);
        size.components.push_back(
            {layout.bits, layout.is_signed, static_cast<int>(spacing.width), static_cast<int>(spacing.height)});
    }
    if (size.tile_count() > max_tiles) {
        fail(ErrorKind::limit, "{} tiles are past JPEG 2000's limit of {}; use larger tiles", size.tile_count(),
             max_tiles);
    }
    return size;
}

ComponentCoding coding_for(const ImageSize& size, const EncodeOptions& options) {
    const Rect tile = size.tile_area(0);
    ComponentCoding coding{
        .levels = options.levels.value_or(std::min(5, floor_log2(std::min(tile.width(), tile.height())))),
        .block = log2_of(options.block),
        .style = block_style::ht,
        .reversible = !options.quality && !options.step,
    };
    for (std::size_t r = 0; !options.precincts.empty() && r <= static_cast<std::size_t>(coding.levels); ++r) {
        coding.precincts.push_back(log2_of(options.precincts[std::min(r, options.precincts.size() - 1)]));
    }
    return coding;
}

/// Ccap15: HT blocks only, one set each, and the smallest bound that covers every magnitude.
std::uint16_t capabilities_of(const TileParameters& tile) {
    constexpr int irreversible = 0x20;
    int planes = 8;
    for (const ComponentParameters& component : tile.components) {
        for (int band = 0; band < band_count(component.coding.levels); ++band) {
            planes = std::max(planes, component.planes(band));
        }
    }
    const int bound = planes <= 27 ? planes - 8 : 19 + divide_up(planes - 27, 4);
    return static_cast<std::uint16_t>(bound | (tile.components[0].coding.reversible ? 0 : irreversible));
}

}  // namespace

void validate(const EncodeOptions& options) {
    if (options.quality && options.step) fail(ErrorKind::argument, "give a quality or a step, not both");
    if (options.quality && (*options.quality < 1 || *options.quality > 100)) {
        fail(ErrorKind::argument, "the quality must be 1 to 100, not {}", *options.quality);
    }
    if (options.step && !(*options.step >= 1e-6 && *options.step <= 2)) {
        fail(ErrorKind::argument, "the step is a fraction of the samples' range, 0.000001 to 2, not {}", *options.step);
    }
    if (options.levels && (*options.levels < 0 || *options.levels > max_levels)) {
        fail(ErrorKind::argument, "the levels must be 0 to {}, not {}", max_levels, *options.levels);
    }
    if (!has_sides_within(options.block, 4, 1024) || options.block.pixels() > 4096) {
        fail(ErrorKind::argument,
             "a block's sides are powers of two from 4 to 1024, with 4096 samples at most, not {}x{}",
             options.block.width, options.block.height);
    }
    if (const auto tile = options.tile;
        tile && (std::min(tile->width, tile->height) == 0 || std::max(tile->width, tile->height) > UINT32_MAX)) {
        fail(ErrorKind::argument, "a tile's sides must be 1 to 2^32 - 1, not {}x{}", tile->width, tile->height);
    }
    for (const Extent& precinct : options.precincts) {
        if (has_sides_within(precinct, 2, 32768)) continue;
        fail(ErrorKind::argument, "a precinct's sides are powers of two from 2 to 32768, not {}x{}", precinct.width,
             precinct.height);
    }
    if (options.container == Container::jp2) {
        fail(ErrorKind::argument, "a JP2 file cannot hold HTJ2K; use the JPH container (.jph)");
    }
}

Parameters detail::parameters_for(const Shape& shape, const EncodeOptions& options) {
    check_encodable(shape);
    return parameters_for(layout_of(shape), options);
}

Parameters detail::parameters_for(const FrameLayout& layout, const EncodeOptions& options) {
    Parameters parameters;
    parameters.size = size_for(layout, options);
    TileParameters& tile = parameters.defaults;
    tile.order = options.order;
    tile.colour_transform = options.colour_transform && layout.components >= 3 && !layout.is_ycbcr;

    const ComponentCoding coding = coding_for(parameters.size, options);
    const int bits = layout.bits;
    const auto quantisation_of = [&](int component) {
        if (options.step) return flat_quantisation(*options.step, coding.levels);
        if (!options.quality) return lossless_quantisation(bits + (tile.colour_transform ? 1 : 0), coding.levels);
        const auto role =
            static_cast<ColourRole>((tile.colour_transform || layout.is_ycbcr) && component < 3 ? component : 0);
        return weighted_quantisation(*options.quality, bits, coding.levels, role,
                                     log2_of(layout.spacing_of(component)));
    };
    for (int c = 0; c < layout.components; ++c) tile.components.push_back({coding, quantisation_of(c)});
    parameters.ht_capabilities = capabilities_of(tile);
    return parameters;
}

}  // namespace pelwave
