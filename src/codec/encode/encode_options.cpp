#include <pelwave/encode_options.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

#include <pugixml.hpp>

#include "codec/encode/profiles.hpp"
#include "codestream/marker_writer.hpp"
#include "support/band_order.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

bool has_sides_within(Extent extent, std::size_t least, std::size_t most) {
    const auto fits = [&](std::size_t side) { return std::has_single_bit(side) && side >= least && side <= most; };
    return fits(extent.width) && fits(extent.height);
}

void check_rate(const EncodeOptions& options) {
    std::vector<const char*> given;
    for (const auto& [is_given, name] : {std::pair(options.quality.has_value(), "a quality"),
                                         {options.step.has_value(), "a step"},
                                         {options.bytes.has_value(), "bytes"},
                                         {!options.bpp.empty(), "bits a pixel"},
                                         {options.psnr.has_value(), "a PSNR"}}) {
        if (is_given) given.push_back(name);
    }
    if (given.size() > 1) fail(ErrorKind::argument, "give {} or {}, not both", given[0], given[1]);
    if (options.quality && (*options.quality < 1 || *options.quality > 100)) {
        fail(ErrorKind::argument, "the quality must be 1 to 100, not {}", *options.quality);
    }
    if (options.step && !(*options.step >= 1e-6 && *options.step <= 2)) {
        fail(ErrorKind::argument, "the step is a fraction of the samples' range, 0.000001 to 2, not {}", *options.step);
    }
    if (options.psnr && !(*options.psnr >= 1 && *options.psnr <= 140)) {
        fail(ErrorKind::argument, "the PSNR must be 1 to 140 dB, not {}", *options.psnr);
    }
    double before = 0;
    for (const double bpp : options.bpp) {
        if (!(bpp > before)) fail(ErrorKind::argument, "bits a pixel must rise from 0, but {} follows {}", bpp, before);
        before = bpp;
    }
    if (!options.layer_targets.empty() && !given.empty() && !options.step)
        fail(ErrorKind::argument, "give targets for the layers or {}, not both", given[0]);
    for (const LayerTarget& layer : options.layer_targets) {
        if (!(layer.bpp > 0 && layer.psnr > 0))
            fail(ErrorKind::argument, "a layer's bits a pixel and PSNR must be above 0");
    }
    if (options.guard_bits < 0 || options.guard_bits > 7)
        fail(ErrorKind::argument, "the guard bits must be 0 to 7, not {}", options.guard_bits);
    if (options.reversible &&
        (options.quality || options.step || (options.coder == BlockCoder::ht && !is_lossless(options)))) {
        fail(ErrorKind::argument, "only Part 1 cuts reversible coding, and only to bytes, bits a pixel or a PSNR");
    }
    const bool has_cap = options.bytes || !options.bpp.empty() || profile_of(options).loss == Profile::Loss::lossy;
    if (options.visual && (!has_cap || options.quality || options.step || options.psnr))
        fail(ErrorKind::argument, "visual weights need bytes, bits a pixel or a profile's cap, and no other target");
    if (options.fps && !(*options.fps > 0)) fail(ErrorKind::argument, "the frame rate must be above 0");
}

void check_coder(const EncodeOptions& options) {
    constexpr int most_layers = 100;
    const int layers = layer_count(options);
    if (layers < 1 || layers > most_layers) {
        fail(ErrorKind::argument, "the layers must be 1 to {}, not {}", most_layers, layers);
    }
    if (options.coder == BlockCoder::mixed) fail(ErrorKind::argument, "the coder is HT or Part 1, and never both");
    if (options.coder == BlockCoder::mq) {
        if (options.container != Container::jph) return;
        fail(ErrorKind::argument, "a JPH file is for HTJ2K; use the JP2 container (.jp2) for Part 1");
    }
    if (options.container == Container::jp2) {
        fail(ErrorKind::argument, "a JP2 file cannot hold HTJ2K; use the JPH container (.jph)");
    }
    if (layers > 1) {
        fail(ErrorKind::argument,
             "HTJ2K is written in one layer, since common decoders read no more; Part 1 (.jp2) "
             "takes several");
    }
    if (!options.layer_targets.empty() || options.capabilities)
        fail(ErrorKind::argument, "targets for layers and a chosen Rsiz are for Part 1 (.jp2), not HTJ2K");
    if (options.style != BlockStyle()) fail(ErrorKind::argument, "block styles are for Part 1 (.jp2), not HTJ2K");
}

void check_geometry(const EncodeOptions& options) {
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
    const Point& origin = options.origin;
    const Point& tile_origin = options.tile_origin;
    const Extent first = options.tile.value_or(Extent{UINT32_MAX, UINT32_MAX});
    if (tile_origin.x > origin.x || tile_origin.y > origin.y || origin.x - tile_origin.x >= first.width ||
        origin.y - tile_origin.y >= first.height || std::max(origin.x, origin.y) > UINT32_MAX) {
        fail(ErrorKind::argument, "the first tile, from ({}, {}), must hold the picture's origin, ({}, {})",
             tile_origin.x, tile_origin.y, origin.x, origin.y);
    }
    for (const Extent& precinct : options.precincts) {
        if (has_sides_within(precinct, 2, 32768)) continue;
        fail(ErrorKind::argument, "a precinct's sides are powers of two from 2 to 32768, not {}x{}", precinct.width,
             precinct.height);
    }
}

void check_attachments(const EncodeOptions& options) {
    ByteVector segments;
    for (const std::string& comment : options.comments) {
        if (comment.empty()) fail(ErrorKind::argument, "a comment is empty");
        put_comment(segments, comment);
    }
    if (!options.xml.empty() && options.container == Container::bare)
        fail(ErrorKind::argument, "XML needs boxes, which .jp2 and .jph files have");
    for (const std::string& document : options.xml) {
        pugi::xml_document parsed;
        if (const auto result = parsed.load_buffer(document.data(), document.size()); !result)
            fail(ErrorKind::argument, "the XML is not well-formed at byte {}: {}", result.offset, result.description());
    }
    if (const auto& both = options.resolution;
        both && !(both->x > 0 && both->y > 0 && std::isfinite(both->x + both->y)))
        fail(ErrorKind::argument, "a resolution must be above 0");
}

}  // namespace

void validate(const EncodeOptions& options) {
    check_rate(options);
    check_geometry(options);
    check_profile_options(options);
    check_coder(options);
    check_attachments(options);
    if (options.fit.value_or(Fit::none) != Fit::none && profile_of(options).standard != Profile::Standard::dci)
        fail(ErrorKind::argument, "only the profiles of DCI fit a picture to a container");
    if (!options.input_colour.empty()) named_colour(options.input_colour);
}

}  // namespace pelwave
