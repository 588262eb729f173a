#include "openjp2/decompressor.hpp"

#include <utility>

#include "openjp2/colour_labels.hpp"

namespace pelwave::openjp2 {

namespace {

/// Before 2.5.1, an image gets its colour space only when it is decoded, and callers count on either way.
constexpr bool labels_come_with_header = OPJ_VERSION_MINOR > 5 || OPJ_VERSION_BUILD > 0;

void check_format(const PelwaveInfo& info, bool has_boxes) {
    if (info.format != (has_boxes ? PELWAVE_FORMAT_BOXES : PELWAVE_FORMAT_CODESTREAM))
        fail(ErrorKind::unsupported, "the codec is for {}, and the stream holds something else",
             has_boxes ? "JP2 files" : "raw codestreams");
    for (const PelwaveChannel* component : std::span(info.components, info.component_count)) {
        if (component->type >= PELWAVE_F16)
            fail(ErrorKind::unsupported, "the samples are floats, which this interface cannot give");
        if (component->bits > 31)
            fail(ErrorKind::unsupported, "samples of {} bits are past this interface's 31", component->bits);
    }
}

std::vector<opj_marker_info_t> main_markers(const InputFile& file) {
    constexpr std::uint16_t soc = 0xFF4F, sot = 0xFF90;
    const PelwaveBox* const box = file.find_box("jp2c");
    std::uint64_t offset = box == nullptr ? 0 : file.content_of(*box);
    std::vector<opj_marker_info_t> markers{{soc, static_cast<OPJ_OFF_T>(offset), 2}};
    for (offset += 2; offset + 4 <= file.length(); offset += markers.back().len) {
        const std::uint32_t start = file.number_at(offset, 4);
        if (start >> 16 == sot || start >> 24 != 0xFF) break;
        markers.push_back({static_cast<std::uint16_t>(start >> 16), static_cast<OPJ_OFF_T>(offset),
                           static_cast<int>(start & 0xFFFF) + 2});
    }
    return markers;
}

}  // namespace

void Decompressor::set_up(const opj_dparameters_t& parameters) {
    layers_ = parameters.cp_layer;
    ignores_boxes_ = (parameters.flags & OPJ_DPARAMETERS_IGNORE_PCLR_CMAP_CDEF_FLAG) != 0;
    if (file_) set_reduce(parameters.cp_reduce);
    reduce_ = parameters.cp_reduce;
}

OwnedImage Decompressor::read_header(const Stream& stream) {
    auto opened = std::make_unique<InputFile>(stream);
    opened->reader(request(false).input_flags);
    check_format(opened->info(), has_boxes);
    markers_ = main_markers(*opened);
    file_ = std::move(opened);
    ahead_.reset();
    components_.clear();
    decode_area_ = file_->tiles().picture;
    next_tile_ = 0;
    set_reduce(std::exchange(reduce_, 0));

    OwnedImage image(allocate_zeros<opj_image_t>(1));
    describe(*image, decode_area_, request(false));
    // Until an area is set, OpenJPEG reduces the size and not the two edges.
    for (opj_image_comp_t& component : components_of(*image)) {
        const Rect full = decode_area_.subsampled(component.dx, component.dy);
        component.w = detail::shift_up(full.width(), reduce_);
        component.h = detail::shift_up(full.height(), reduce_);
    }
    if (has_boxes && labels_come_with_header) set_colour_space(*file_, *image);
    return image;
}

const InputFile& Decompressor::file() const {
    if (!file_) fail(ErrorKind::argument, "opj_read_header must come first");
    return *file_;
}

void Decompressor::set_reduce(std::uint32_t reduce) {
    const PelwaveInfo& info = file().info();
    for (const PelwaveCoding* coding : std::span(info.codings, info.component_count)) {
        if (reduce >= coding->resolutions)
            fail(ErrorKind::argument, "the picture can be reduced {} times at most, by its wavelet levels, not {}",
                 coding->resolutions - 1, reduce);
    }
    reduce_ = reduce;
}

void Decompressor::set_components(std::span<const std::uint32_t> components) {
    std::vector<bool> is_chosen(file().info().component_count);
    for (const std::uint32_t component : components) {
        if (component >= is_chosen.size())
            fail(ErrorKind::argument, "there is no component {}: the picture has {}, numbered from 0", component,
                 is_chosen.size());
        if (is_chosen[component]) fail(ErrorKind::argument, "component {} is asked for twice", component);
        is_chosen[component] = true;
    }
    components_.assign(components.begin(), components.end());
}

void Decompressor::set_decode_area(opj_image_t& image, const Rect& wanted) {
    const Rect picture = file().tiles().picture;
    const Rect area = wanted == Rect() ? picture : wanted.intersect(picture);
    if (wanted.x0 < 0 || wanted.y0 < 0 || area.empty()) {
        fail(ErrorKind::argument,
             "the area from ({}, {}) to ({}, {}) does not lie in the picture, from ({}, {}) to ({}, {})", wanted.x0,
             wanted.y0, wanted.x1, wanted.y1, picture.x0, picture.y0, picture.x1, picture.y1);
    }
    if (wanted != Rect() && wanted != area) warn("the area reaches outside the picture, and is cut to it");
    decode_area_ = area;
    set_area(image, area, reduce_);
}

void Decompressor::decode(const Stream& stream, opj_image_t& image) {
    const Rect area = area_of(image);
    if (area.empty() || area.intersect(file().tiles().picture) != area)
        fail(ErrorKind::argument, "the image's area does not lie in the picture");
    decode_image(stream, image, area, area.extent());
}

void Decompressor::decode_tile(const Stream& stream, opj_image_t& image, std::uint32_t tile) {
    const TileGrid tiles = file().tiles();
    decode_image(stream, image, tiles.area(tile), tiles.first.extent());
}

std::optional<Decompressor::TileHeader> Decompressor::next_tile() {
    const TileGrid tiles = file().tiles();
    for (; next_tile_ < tiles.count(); ++next_tile_) {
        const Rect area = tiles.area(next_tile_);
        if (area.intersect(decode_area_).empty()) continue;
        const std::size_t bytes = bytes_of(planes_in(area, channels_of(request(false)), reduce_));
        if (bytes > UINT32_MAX)
            fail(ErrorKind::limit, "a tile of {} bytes is past the 4 GiB that this call can give", bytes);
        return TileHeader{static_cast<std::uint32_t>(next_tile_), area, bytes};
    }
    return std::nullopt;
}

void Decompressor::decode_tile_data(const Stream& stream, std::uint32_t tile, std::span<std::uint8_t> data) {
    const std::optional<TileHeader> header = next_tile();
    if (!header || header->index != tile)
        fail(ErrorKind::argument, "tile {} is not the one whose header was read", tile);
    if (data.size() < header->bytes)
        fail(ErrorKind::argument, "the tile needs {} bytes, and not {}", header->bytes, data.size());
    const Request own = request(false);
    Planes planes = planes_in(header->area, channels_of(own), reduce_);
    place_in(planes, data.data());

    const TileGrid tiles = file_->tiles();
    const auto tile_at = [&](std::int64_t x, std::int64_t y) {
        return tiles.area((y - tiles.first.y0) / tiles.first.height() * tiles.columns() +
                          (x - tiles.first.x0) / tiles.first.width());
    };
    const Rect bounds =
        tile_at(decode_area_.x0, decode_area_.y0).join(tile_at(decode_area_.x1 - 1, decode_area_.y1 - 1));
    ++next_tile_;
    fill(stream, own, header->area, planes, {bounds, tiles.first.extent(), true});
}

Decompressor::Request Decompressor::request(bool is_for_image) const {
    Request made{
        .reduce = reduce_, .layers = layers_, .input_flags = is_strict_ ? 0U : unsigned{PELWAVE_INPUT_PARTIAL}};
    if (is_for_image && !components_.empty()) {
        made.components = components_;
        made.input_flags |= PELWAVE_INPUT_SKIP_COLOUR_TRANSFORM;
    } else if (is_for_image && has_boxes && !ignores_boxes_) {
        made.colours = PELWAVE_CHANNELS;
    }
    return made;
}

std::vector<PelwaveChannel> Decompressor::channels_of(const Request& request) const {
    const PelwaveInfo& info = file().info();
    const std::span all = request.colours == PELWAVE_CHANNELS ? std::span(info.channels, info.channel_count)
                                                              : std::span(info.components, info.component_count);
    std::vector<PelwaveChannel> channels(request.components.empty() ? all.size() : request.components.size());
    for (std::size_t index = 0; index < channels.size(); ++index)
        channels[index] = *all[request.components.empty() ? index : request.components[index]];
    return channels;
}

void Decompressor::describe(opj_image_t& image, const Rect& area, const Request& request) const {
    const std::vector<PelwaveChannel> channels = channels_of(request);
    reset_components(image, channels.size());
    for (std::size_t c = 0; c < channels.size(); ++c) {
        opj_image_comp_t& component = image.comps[c];
        component.dx = channels[c].dx;
        component.dy = channels[c].dy;
        component.prec = channels[c].bits;
        component.sgnd = is_signed(channels[c].type) ? 1 : 0;
    }
    set_area(image, area, request.reduce);
}

void Decompressor::decode_image(const Stream& stream, opj_image_t& image, const Rect& area, Extent step) {
    const Request own = request(true);
    describe(image, area, own);
    Planes planes = planes_in(area, channels_of(own), reduce_);
    const PelwaveInfo& info = file_->info();
    try {
        for (std::uint32_t c = 0; c < image.numcomps; ++c) {
            opj_image_comp_t& component = image.comps[c];
            allocate_samples(component);
            const std::uint32_t coded =
                own.components.empty() ? std::min(c, info.component_count - 1) : own.components[c];
            component.resno_decoded = info.codings[coded]->resolutions - 1 - reduce_;
            planes[c].channel.type = narrowest_type(32, component.sgnd != 0);
            planes[c].data = reinterpret_cast<std::byte*>(component.data);
        }
        fill(stream, own, area, planes, {file_->tiles().picture, step});
    } catch (...) {
        // Some callers look at the samples whatever the result is.
        reset_components(image, image.numcomps);
        throw;
    }
    if (own.colours != PELWAVE_CHANNELS) return;
    if (!labels_come_with_header) set_colour_space(*file_, image);
    mark_alpha(*file_, image);
}

void Decompressor::fill(const Stream& stream, const Request& request, const Rect& area, const Planes& planes,
                        const DecodeAhead::Walk& walk) {
    file_->use(stream);
    if (!ahead_ || request != ahead_request_) ahead_.emplace(channels_of(request), request.reduce);
    ahead_request_ = request;
    ahead_->fill(area, planes, walk, [&](const Rect& part, const Planes& targets) { run(request, part, targets); });
}

void Decompressor::run(const Request& request, const Rect& area, const Planes& planes) {
    // A small area may hold no sample of a channel.
    std::vector<std::uint32_t> channels;
    std::vector<PelwavePlane> targets;
    for (std::uint32_t index = 0; index < planes.size(); ++index) {
        if (planes[index].area.empty()) continue;
        channels.push_back(request.components.empty() ? index : request.components[index]);
        targets.push_back(planes[index].for_library());
    }
    if (targets.empty()) return;
    if (request.components.empty() && channels.size() == planes.size()) channels.clear();

    const auto narrow = [](auto number) { return static_cast<std::uint32_t>(number); };
    const PelwaveInfo& info = file_->info();
    const PelwaveSelection selection{sizeof selection,     narrow(area.x0 - info.x0), narrow(area.y0 - info.y0),
                                     narrow(area.width()), narrow(area.height()),     request.reduce,
                                     request.layers,       request.colours,           narrow(channels.size()),
                                     channels.data()};
    PelwaveDecodeJob job{
        sizeof job, file_->reader(request.input_flags), &selection, targets.data(), narrow(targets.size()), PELWAVE_OK};
    check(monitored([&](const PelwaveMonitor* monitor) { return pelwave_decode(shared_context(), &job, 1, monitor); }));
}

}  // namespace pelwave::openjp2
