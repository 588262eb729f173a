#include "c/conversions.hpp"

#include <array>

namespace pelwave::c {

namespace {

/// In the order of `PelwaveSampleType`.
constexpr std::array sample_types{SampleType::u8,  SampleType::i8,  SampleType::u16, SampleType::i16,
                                  SampleType::u32, SampleType::i32, SampleType::f16, SampleType::f32};

// These enums count alike in both languages, or from 1 in C, where 0 is the default.
static_assert(PELWAVE_SRGB == static_cast<int>(Colours::srgb));
static_assert(PELWAVE_SPACE_LAB == static_cast<int>(ColourSpace::lab));
static_assert(PELWAVE_ALPHA_PREMULTIPLIED == static_cast<int>(Alpha::premultiplied));
static_assert(PELWAVE_PARTS_BY_COMPONENT == static_cast<int>(TileParts::component));
static_assert(PELWAVE_CPRL == static_cast<int>(Progression::cprl) + 1);
static_assert(PELWAVE_CODER_MIXED == static_cast<int>(BlockCoder::mixed) + 1);

Extent extent_from(PelwaveSize size) {
    return {size.width, size.height};
}

BlockCoder coder_or(const PelwaveCoder& coder, BlockCoder usual) {
    const unsigned number = checked_choice(coder, PELWAVE_CODER_PART1, "coder");
    return number == 0 ? usual : static_cast<BlockCoder>(number - 1);
}

bool is_in_boxes(const PelwaveFormat& format, bool usual) {
    return checked_choice(format, PELWAVE_FORMAT_BOXES, "format") == 0 ? usual : format == PELWAVE_FORMAT_BOXES;
}

void set_rate(const PelwaveEncodeOptions& given, EncodeOptions& options) {
    if (given.quality != 0) options.quality = as_int(given.quality);
    if (given.step != 0) options.step = given.step;
    if (given.bytes != 0) options.bytes = given.bytes;
    if (given.psnr != 0) options.psnr = given.psnr;
    if (given.fps != 0) options.fps = given.fps;
    for (const PelwaveLayer& layer : required_list(given.layers, given.layer_count, "layers")) {
        LayerTarget& target = options.layer_targets.emplace_back();
        if (layer.bpp != 0) target.bpp = layer.bpp;
        if (layer.psnr != 0) target.psnr = layer.psnr;
    }
}

void set_geometry(const PelwaveEncodeOptions& given, EncodeOptions& options) {
    if (given.resolutions != 0) options.levels = as_int(given.resolutions) - 1;
    if (given.block.width != 0 || given.block.height != 0) options.block = extent_from(given.block);
    if (given.tile.width != 0 || given.tile.height != 0) options.tile = extent_from(given.tile);
    if (given.precinct_count != 0) options.precincts.clear();
    for (const PelwaveSize& precinct : required_list(given.precincts, given.precinct_count, "precincts"))
        options.precincts.push_back(extent_from(precinct));
    if (const unsigned order = checked_choice(given.order, PELWAVE_CPRL, "order"))
        options.order = static_cast<Progression>(order - 1);
    if (const unsigned parts = checked_choice(given.tile_parts, PELWAVE_PARTS_BY_COMPONENT, "tile-parts"))
        options.tile_parts = static_cast<TileParts>(parts);
    options.origin = {given.x0, given.y0};
    options.tile_origin = {given.tile_x0, given.tile_y0};
}

void set_flags(const PelwaveEncodeOptions& given, EncodeOptions& options) {
    check_flags(given.flags, PELWAVE_ALLOW_OVERSHOOT);
    const auto has = [&](unsigned flag) { return (given.flags & flag) != 0; };
    options.sop |= has(PELWAVE_SOP);
    options.eph |= has(PELWAVE_EPH);
    options.tlm |= has(PELWAVE_TLM);
    options.plt |= has(PELWAVE_PLT);
    options.colour_transform = !has(PELWAVE_NO_COLOUR_TRANSFORM);
    options.reversible = has(PELWAVE_REVERSIBLE);
    options.visual = has(PELWAVE_VISUAL);
    options.allow_overshoot = has(PELWAVE_ALLOW_OVERSHOOT);

    if (given.block_style > 0x3F)
        fail(ErrorKind::argument, "{:#x} is no code-block style of Part 1", given.block_style);
    const auto bit = [&](int index) { return (given.block_style >> index & 1) != 0; };
    if (given.block_style != 0) options.style = {bit(0), bit(1), bit(2), bit(3), bit(4), bit(5)};
}

}  // namespace

Selection selection_from(const PelwaveSelection* given) {
    const PelwaveSelection own = in_own_version(given, "selection");
    Selection selection{.reduce = as_int(own.reduce),
                        .colours = static_cast<Colours>(checked_choice(own.colours, PELWAVE_SRGB, "colours"))};
    if ((own.x | own.y | own.width | own.height) != 0) selection.region = Box{own.x, own.y, own.width, own.height};
    if (own.layers != 0) selection.layers = as_int(own.layers);
    for (const std::uint32_t channel : required_list(own.channels, own.channel_count, "channels"))
        selection.components.push_back(as_int(channel));
    return selection;
}

WritableView view_of(const PelwavePlane& plane) {
    const SampleType type = sample_types.at(checked_choice(plane.type, PELWAVE_F32, "sample type"));
    const Shape shape{{plane.width, plane.height},
                      Format(type, as_int(std::max(plane.channels, 1U)), as_int(plane.bits))};
    if (plane.data == nullptr || shape.extent.pixels() == 0)
        fail(ErrorKind::argument, "a plane needs its data, a width and a height");
    const auto stride = plane.stride != 0 ? plane.stride : static_cast<std::ptrdiff_t>(shape.row_bytes());
    std::byte* const top = static_cast<std::byte*>(plane.data);
    std::byte* const bottom = top + stride * (plane.height - 1);
    return {{std::min(top, bottom), std::max(top, bottom) + shape.row_bytes()}, shape, {.row = Bytes(stride)}};
}

PelwaveSampleType sample_type_for(const ComponentInfo& component) {
    if (component.is_float) return component.bits == 16 ? PELWAVE_F16 : PELWAVE_F32;
    const SampleType type = Format::integer(std::min(component.bits, 32), component.is_signed).type();
    return static_cast<PelwaveSampleType>(std::ranges::find(sample_types, type) - sample_types.begin());
}

Metadata metadata_of(const PelwaveEncodeJob& job) {
    const std::span profile = required_list(job.icc_profile, job.icc_profile_length, "the ICC profile's bytes");
    return {
        .colour_space = static_cast<ColourSpace>(checked_choice(job.colour_space, PELWAVE_SPACE_LAB, "colour space")),
        .icc_profile = {profile.begin(), profile.end()},
        .alpha = static_cast<Alpha>(checked_choice(job.alpha, PELWAVE_ALPHA_PREMULTIPLIED, "alpha"))};
}

EncodeOptions options_from(const PelwaveEncodeOptions* given) {
    const PelwaveEncodeOptions own = in_own_version(given, "options");
    EncodeOptions options = own.profile != nullptr ? profile_options(own.profile) : EncodeOptions();
    options.coder = coder_or(own.coder, options.coder);
    const Container boxes = options.coder == BlockCoder::ht ? Container::jph : Container::jp2;
    options.container = is_in_boxes(own.format, options.container != Container::bare) ? boxes : Container::bare;
    set_rate(own, options);
    set_geometry(own, options);
    set_flags(own, options);
    options.guard_bits = as_int(own.guard_bits);
    if (own.capabilities > UINT16_MAX)
        fail(ErrorKind::argument, "Rsiz has 16 bits, so it cannot be {}", own.capabilities);
    if (own.capabilities != 0) options.capabilities = own.capabilities;
    if (own.comment != nullptr) options.comments = {own.comment};
    validate(options);
    return options;
}

TranscodeOptions options_from(const PelwaveTranscodeOptions* given) {
    const PelwaveTranscodeOptions own = in_own_version(given, "options");
    return {.coder = coder_or(own.coder, BlockCoder::ht), .in_boxes = is_in_boxes(own.format, false)};
}

}  // namespace pelwave::c
