#include "codec/encode/encode_parameters.hpp"

#include <cmath>

#include "codec/encode/quantiser_steps.hpp"
#include "codestream/delivery_rules.hpp"
#include "image/shape.hpp"
#include "support/band_order.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

SizeLog2 log2_of(Extent extent) {
    return {floor_log2(extent.width), floor_log2(extent.height)};
}

void check_encodable(const Shape& shape, const EncodeOptions& options) {
    const Format& format = shape.format;
    if (format.is_blue_first() || format.meaning() == Meaning::fixed_point) check_plain(shape, "encoded");
    check_flat(shape, "encoded");
    if (format.type() == SampleType::i64) {
        fail(ErrorKind::unsupported, "only samples of up to 32 bits can be encoded, not {}", to_string(shape));
    }
    if (format.is_float() && !is_lossless(options)) {
        fail(ErrorKind::unsupported,
             "half and float samples are coded as their bits, and so only losslessly; convert them to integers first");
    }
    if (shape.extent.pixels() == 0)
        fail(ErrorKind::argument, "an empty picture ({}) cannot be encoded", to_string(shape));
}

ImageSize size_for(Extent extent, std::vector<ComponentSize> components, const EncodeOptions& options) {
    const auto rect_of = [](Point corner, Extent sides) {
        const auto x = static_cast<std::int64_t>(corner.x);
        const auto y = static_cast<std::int64_t>(corner.y);
        return Rect{x, y, x + static_cast<std::int64_t>(sides.width), y + static_cast<std::int64_t>(sides.height)};
    };
    const Rect area = rect_of(options.origin, extent);
    if (std::max(area.x1, area.y1) > UINT32_MAX)
        fail(ErrorKind::limit, "the picture ends at ({}, {}), past the reference grid", area.x1, area.y1);
    const Rect first_tile = rect_of(options.tile_origin, options.tile.value_or(Extent()));
    ImageSize size{0, area, options.tile ? first_tile : Rect{first_tile.x0, first_tile.y0, area.x1, area.y1},
                   std::move(components)};
    if (size.tile_count() > max_tiles) {
        fail(ErrorKind::limit, "{} tiles are past JPEG 2000's limit of {}; use larger tiles", size.tile_count(),
             max_tiles);
    }
    check_profile_picture(options, size);
    return size;
}

std::uint8_t style_bits(const EncodeOptions& options) {
    if (options.coder == BlockCoder::ht) return block_style::ht;
    const BlockStyle& style = options.style;
    return (style.bypass ? block_style::bypass : 0) | (style.reset ? block_style::reset : 0) |
           (style.terminate_each_pass ? block_style::terminate_each_pass : 0) |
           (style.causal ? block_style::causal : 0) |
           (style.predictable_termination ? block_style::predictable_termination : 0) |
           (style.segmentation_symbols ? block_style::segmentation_symbols : 0);
}

ComponentCoding coding_for(const ImageSize& size, const EncodeOptions& options) {
    ComponentCoding coding{levels_for(options, size), log2_of(options.block), style_bits(options),
                           is_lossless(options) || options.reversible};
    for (std::size_t r = 0; !options.precincts.empty() && r <= static_cast<std::size_t>(coding.levels); ++r) {
        coding.precincts.push_back(log2_of(options.precincts[std::min(r, options.precincts.size() - 1)]));
    }
    return coding;
}

std::uint64_t bytes_at(double bpp, const ImageSize& size) {
    const double bytes = bpp * static_cast<double>(size.area.width()) * static_cast<double>(size.area.height()) / 8;
    return static_cast<std::uint64_t>(std::min(bytes, static_cast<double>(no_cap)));
}

std::uint64_t asked_bytes(const ImageSize& size, const EncodeOptions& options) {
    const std::vector<LayerTarget> layers = layer_targets_of(options);
    return layers.empty() ? std::min(options.bytes.value_or(no_cap), no_cap) : bytes_at(layers.back().bpp, size);
}

RateTarget unweighted_target(const ImageSize& size, const EncodeOptions& options) {
    const std::uint64_t asked = asked_bytes(size, options);
    const ProfileRate caps = profile_rate(options, size, asked);
    RateTarget target{
        std::min(asked, caps.frame_bytes), caps.component_bytes, {}, options.psnr, options.quality.has_value()};
    target.allow_overshoot = options.allow_overshoot;
    const std::vector<LayerTarget> layers = layer_targets_of(options);
    for (std::size_t layer = 0; layer + 1 < layers.size(); ++layer)
        target.layer_bytes.push_back(bytes_at(layers[layer].bpp, size));
    if (std::ranges::any_of(layers, [](const LayerTarget& layer) { return std::isfinite(layer.psnr); })) {
        double samples = 0;
        for (const ComponentInfo& component : size.component_infos())
            samples += static_cast<double>(component.extent.pixels());
        for (const LayerTarget& layer : layers) target.layer_errors.push_back(samples * std::pow(10, -layer.psnr / 10));
    }
    if (!layers.empty() && asked != no_cap) target.finest_step = options.step;
    if (is_lossless(options) || options.reversible || options.quality || options.step) return target;
    // Half a level gives about a lossless file's size, and the narrowest indices. Only a target near that size or a
    // very high PSNR needs less, and at a sixteenth every sample rounds to what it was.
    const int bits = size.components[0].bits;
    const double level = std::ldexp(1, -bits);
    const bool is_ample =
        asked != no_cap && asked > bytes_at(bits * static_cast<double>(size.components.size()) / 4, size);
    const double needed = options.psnr ? step_for_psnr(*options.psnr, true) / 2 : is_ample ? 0 : level;
    target.finest_step = std::clamp(needed, level / 16, level / 2);
    return target;
}

ColourRole role_of(std::size_t component, const TileParameters& tile, ColourSpace space) {
    const bool has_role = (tile.colour_transform || space == ColourSpace::sycc) && component < 3;
    return static_cast<ColourRole>(has_role ? component : 0);
}

SizeLog2 spacing_of(const ComponentSize& component) {
    return {floor_log2(component.dx), floor_log2(component.dy)};
}

int most_lossy_planes(const ImageSize& size, const EncodeOptions& options, const TileParameters& tile) {
    if (profile_of(options).standard != Profile::Standard::imf_ht) return RateTarget().most_planes;
    return most_imf_ht_planes(size.components[0].bits, false, tile.colour_transform, levels_for(options, size));
}

Parameters parameters_of_size(ImageSize size, const EncodeOptions& options, ColourSpace space) {
    const Profile& profile = profile_of(options);
    const bool is_ht = options.coder == BlockCoder::ht;
    const int count = static_cast<int>(size.components.size());
    const int bits = size.components[0].bits;
    const ComponentCoding coding = coding_for(size, options);
    const bool may_be_rgb = space == ColourSpace::rgb || space == ColourSpace::unknown;
    if (profile.standard == Profile::Standard::dci && !may_be_rgb) {
        fail(ErrorKind::argument, "the profile {} needs X'Y'Z', not YCbCr or other components", options.profile);
    }

    TileParameters tile;
    tile.order = options.order;
    tile.layers = layer_count(options);
    tile.colour_transform = options.colour_transform && count >= 3 && may_be_rgb &&
                            size.components[1] == size.components[0] && size.components[2] == size.components[0];
    tile.sop = options.sop;
    tile.eph = options.eph;
    if (profile.has_top_last) {
        tile.volumes = {{0, 0, 1, coding.levels, count, options.order},
                        {coding.levels, 0, 1, coding.levels + 1, count, options.order}};
    }

    const std::optional<double> finest = unweighted_target(size, options).finest_step;
    const auto lossy_steps = [&](int c) {
        if (finest)
            return is_ht ? finest_quantisation(*finest, coding.levels) : flat_quantisation(*finest, coding.levels);
        Quantisation steps = !options.quality
                                 ? flat_quantisation(options.step.value_or(0), coding.levels)
                                 : weighted_quantisation(*options.quality, bits, coding.levels, role_of(c, tile, space),
                                                         spacing_of(size.components[c]));
        const int most_planes = most_lossy_planes(size, options, tile);
        for (QuantiserStep& step : steps.steps) {
            if (step.exponent > most_planes) step = {most_planes, 0};
        }
        return steps;
    };
    for (int c = 0; c < count; ++c) {
        Quantisation steps =
            coding.reversible
                ? lossless_quantisation(size.components[c].bits + (tile.colour_transform ? 1 : 0), coding.levels)
                : lossy_steps(c);
        steps.guard_bits = std::max({steps.guard_bits, profile.guard_bits, options.guard_bits});
        tile.components.push_back({coding, std::move(steps)});
    }

    size.rsiz =
        is_ht ? rsiz_ht : options.capabilities.value_or(profile_rate(options, size, asked_bytes(size, options)).rsiz);
    if (size.components[0].sign_magnitude) size.rsiz |= rsiz_part2 | rsiz_nlt;
    const std::uint16_t capabilities = is_ht ? capabilities_of(tile) : 0;
    return {std::move(size), capabilities, std::move(tile), {}};
}

}  // namespace

Parameters parameters_for(const Shape& shape, const EncodeOptions& options, ColourSpace space) {
    return parameters_for({&shape, 1}, std::array{Extent{1, 1}}, options, space);
}

Parameters parameters_for(std::span<const Shape> planes, std::span<const Extent> subsampling,
                          const EncodeOptions& options, ColourSpace space, std::optional<Extent> extent) {
    std::vector<ComponentSize> components;
    for (std::size_t plane = 0; plane < planes.size(); ++plane) {
        check_encodable(planes[plane], options);
        const Format& format = planes[plane].format;
        components.insert(components.end(), planes[plane].components(),
                          {format.bits(), format.is_signed(), static_cast<int>(subsampling[plane].width),
                           static_cast<int>(subsampling[plane].height), format.is_float()});
    }
    if (components.size() > max_components) {
        fail(ErrorKind::limit, "{} components are past JPEG 2000's limit of {}", components.size(), max_components);
    }
    ImageSize size = size_for(extent.value_or(planes[0].extent), std::move(components), options);
    for (std::size_t plane = 0, c = 0; plane < planes.size(); c += planes[plane++].components()) {
        if (size.component_area(size.area, c).extent() != planes[plane].extent)
            fail(ErrorKind::argument, "at this origin, the subsampling gives plane {} another size", plane);
    }
    return parameters_of_size(std::move(size), options, space);
}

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

RateTarget target_for(const Parameters& parameters, const EncodeOptions& options, ColourSpace space, bool is_video) {
    const ImageSize& size = parameters.size;
    const TileParameters& tile = parameters.defaults;
    RateTarget target = unweighted_target(size, options);
    target.keeps_header = is_video || profile_of(options).standard == Profile::Standard::imf_ht;
    target.most_planes = most_lossy_planes(size, options, tile);
    const int levels = tile.components[0].coding.levels;
    for (std::size_t c = 0; c < size.components.size(); ++c) {
        std::vector<double>& weights = target.weights.emplace_back(band_count(levels), 1);
        for (int band = 0; options.visual && band < band_count(levels); ++band)
            weights[band] = visual_weight(role_of(c, tile, space), spacing_of(size.components[c]), levels, band);
    }
    return target;
}

double step_for_psnr(double psnr, bool colour_transform) {
    return std::sqrt(colour_transform ? 4 : 12) * std::pow(10, -psnr / 20);
}

}  // namespace pelwave::detail
