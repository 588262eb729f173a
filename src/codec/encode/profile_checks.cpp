#include "codec/encode/profiles.hpp"
#include "codestream/delivery_rules.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// Fails unless `holds`, saying what the profile needs.
template <typename... Arguments>
void need(const EncodeOptions& options, bool holds, fmt::format_string<Arguments...> what, Arguments&&... arguments) {
    if (holds) return;
    fail(ErrorKind::argument, "the profile {} needs {}", options.profile,
         fmt::format(what, std::forward<Arguments>(arguments)...));
}

std::string span_of(int least, int most) {
    return least == most ? std::to_string(least) : fmt::format("{} to {}", least, most);
}

void check_fixed_layout(const EncodeOptions& options, const Profile& profile) {
    const EncodeOptions& preset = profile.preset;
    const Extent& block = options.block;
    if (profile.standard == Profile::Standard::imf_ht) {
        need(options, block.width >= 32 && block.width <= 128 && block.height >= 32 && block.height <= 64,
             "blocks of 32 to 128 by 32 to 64, not {}x{}", block.width, block.height);
    } else {
        need(options, block == preset.block, "blocks of {}x{}, not {}x{}", preset.block.width, preset.block.height,
             block.width, block.height);
    }
    need(options, options.style == preset.style, "plain blocks, with no style");
    need(options, options.precincts == preset.precincts, "precincts of 128x128, and 256x256 above the lowest");
    need(options, layer_count(options) == 1, "one layer, not {}", layer_count(options));
    need(options, options.colour_transform || profile.standard != Profile::Standard::dci, "the colour transform");
    need(options, options.origin == Point(), "the picture at the origin of the reference grid");
    if (!options.tile) return;
    const Extent tile = *options.tile;
    need(options, profile.largest_tile > 0, "a single tile");
    need(options,
         tile.width == tile.height && std::has_single_bit(tile.width) && tile.width >= 1024 &&
             tile.width <= profile.largest_tile,
         "a single tile, or squares whose side is a power of two from 1024 to {}, not {}x{}", profile.largest_tile,
         tile.width, tile.height);
}

}  // namespace

void check_profile_options(const EncodeOptions& options) {
    const Profile& profile = profile_of(options);
    const EncodeOptions& preset = profile.preset;
    need(options, !profile.fixes_coder || options.coder == preset.coder, "{}",
         preset.coder == BlockCoder::mq ? "Part 1 (.jp2, .j2k or .j2c), not HTJ2K" : "HTJ2K (.jhc), not Part 1");
    need(options, !profile.is_bare || options.container == Container::bare,
         "a bare codestream (.jhc, .j2k or .j2c), with no boxes");
    need(options, profile.loss != Profile::Loss::lossless || is_lossless(options),
         "lossless coding, and takes no lossy target");
    need(options, profile.loss != Profile::Loss::lossy || !is_lossless(options), "lossy coding");
    need(options, !profile.fixes_order || options.order == preset.order, "the order {}, not {}",
         to_string(preset.order), to_string(options.order));
    need(options, options.tlm || !preset.tlm, "TLM");
    need(options, options.plt || !preset.plt, "PLT");
    need(options, (options.sop || !preset.sop) && (options.eph || !preset.eph), "SOP and EPH");
    need(options, options.style.segmentation_symbols || !preset.style.segmentation_symbols, "segmentation symbols");
    need(options, options.tile_parts == preset.tile_parts || preset.tile_parts == TileParts::tile,
         "a tile-part for each {}", preset.tile_parts == TileParts::component ? "component" : "resolution");
    if (options.levels) {
        need(options, *options.levels >= profile.least_levels && *options.levels <= profile.most_levels,
             "{} levels, not {}", span_of(profile.least_levels, profile.most_levels), *options.levels);
    }
    if (options.fps && profile.most_fps > 0) {
        need(options, *options.fps <= profile.most_fps, "at most {} frames a second, not {}", profile.most_fps,
             *options.fps);
    }
    if (profile.standard != Profile::Standard::none) check_fixed_layout(options, profile);
}

void check_profile_picture(const EncodeOptions& options, const ImageSize& size) {
    const PictureRules& rules = profile_of(options).picture;
    const Extent extent = size.area.extent();
    const Extent largest = rules.largest.value_or(extent);
    need(options, extent.width <= largest.width && extent.height <= largest.height,
         "a picture of at most {}x{}, not {}x{}", largest.width, largest.height, extent.width, extent.height);
    const int count = static_cast<int>(size.components.size());
    need(options, count >= rules.least_components && count <= rules.most_components, "{} components, not {}",
         span_of(rules.least_components, rules.most_components), count);
    for (const ComponentSize& component : size.components) {
        need(options, rules.takes_floats || !component.is_float(), "integer samples, not floats");
        need(options, rules.takes_signed || !component.is_signed, "unsigned samples");
        need(options, component.bits >= rules.least_bits && component.bits <= rules.most_bits,
             "samples of {} bits, not {}", span_of(rules.least_bits, rules.most_bits), component.bits);
        need(options,
             static_cast<std::size_t>(component.dx) <= rules.spacing.width &&
                 static_cast<std::size_t>(component.dy) <= rules.spacing.height,
             "{}, not chroma at {}x{}", rules.spacing.width == 1 ? "4:4:4" : "4:4:4 or 4:2:2", component.dx,
             component.dy);
    }
}

int levels_for(const EncodeOptions& options, const ImageSize& size) {
    const Profile& profile = profile_of(options);
    const Rect tile = size.tile_area(0);
    if (profile.standard == Profile::Standard::imf_ht) {
        const int most = most_imf_ht_levels(size.area.extent());
        need(options, options.levels.value_or(most) <= most, "at most {} levels at this size", most);
        return options.levels.value_or(most);
    }
    if (profile.standard != Profile::Standard::none) {
        const std::int64_t width = size.first_tile.width();
        const bool follows_width = profile.largest_tile > 0 && width >= 1024;
        const int most = std::min(profile.most_levels, follows_width ? floor_log2(width) - 6 : profile.most_levels);
        const int levels = options.levels.value_or(most);
        need(options, levels <= most, "at most {} levels in a tile {} wide, not {}", most, width, levels);
        return levels;
    }
    const int usual = std::min(profile.usual_levels, floor_log2(std::min(tile.width(), tile.height())));
    if (profile.lowest_side == 0) return options.levels.value_or(usual);
    const int enough = bit_length((std::max(size.area.width(), size.area.height()) - 1) / profile.lowest_side);
    const int levels = options.levels.value_or(std::max(usual, enough));
    need(options, levels >= enough || !profile.needs_lowest_side,
         "{} levels or more to bring this picture down to {} pixels, not {}", enough, profile.lowest_side, levels);
    return levels;
}

}  // namespace pelwave::detail
