#include "openjp2/compressor.hpp"

#include <cstring>

#include "openjp2/colour_labels.hpp"

namespace pelwave::openjp2 {

namespace {

std::vector<PelwaveChannel> checked_channels(const opj_image_t& image) {
    if (components_of(image).empty() || area_of(image).empty())
        fail(ErrorKind::argument, "the image has no component, or no area");
    std::vector<PelwaveChannel> channels;
    for (const opj_image_comp_t& component : components_of(image)) {
        if (component.prec < 1 || component.prec > 31)
            fail(ErrorKind::argument, "samples have 1 to 31 bits, not {}", component.prec);
        if (std::min(component.dx, component.dy) < 1 || std::max(component.dx, component.dy) > 255)
            fail(ErrorKind::argument, "subsampling is 1 to 255, not {}x{}", component.dx, component.dy);
        if ((component.sgnd != 0) != (image.comps[0].sgnd != 0))
            fail(ErrorKind::unsupported, "signed and unsigned components cannot be encoded together");
        channels.push_back(
            {0, 0, component.dx, component.dy, component.prec, narrowest_type(component.prec, component.sgnd != 0)});
    }
    return channels;
}

OwnedImage take_image(opj_image_t& from) {
    OwnedImage image(allocate_zeros<opj_image_t>(1));
    image->color_space = from.color_space;
    if (from.icc_profile_buf != nullptr) {
        image->icc_profile_buf = allocate_zeros<OPJ_BYTE>(from.icc_profile_len);
        image->icc_profile_len = from.icc_profile_len;
        std::copy_n(from.icc_profile_buf, from.icc_profile_len, image->icc_profile_buf);
    }
    reset_components(*image, from.numcomps);
    for (std::uint32_t c = 0; c < from.numcomps; ++c) {
        std::memcpy(&image->comps[c], &from.comps[c], sizeof(opj_image_comp_t));
        from.comps[c].data = nullptr;
    }
    return image;
}

}  // namespace

void Compressor::set_up(const opj_cparameters_t& parameters, const opj_image_t& image) {
    image_.reset();
    checked_channels(image);
    settings_.emplace(*this, parameters, image);
}

void Compressor::set_option(std::string_view option) {
    for (const auto& [name, flag] : {std::pair<std::string, unsigned>{"PLT", PELWAVE_PLT}, {"TLM", PELWAVE_TLM}}) {
        if (option != name + "=YES" && option != name + "=NO") continue;
        extra_flags_ = option.ends_with("YES") ? extra_flags_ | flag : extra_flags_ & ~flag;
        return;
    }
    if (option.size() != std::size("GUARD_BITS=") || !option.starts_with("GUARD_BITS=") || option.back() < '0' ||
        option.back() > '7')
        fail(ErrorKind::argument,
             "the extra options are PLT and TLM, each YES or NO, and GUARD_BITS of 0 to 7, and not {}", option);
    guard_bits_ = option.back() - '0';
}

void Compressor::start(opj_image_t& image) {
    if (!settings_) fail(ErrorKind::argument, "opj_setup_encoder must come first");
    channels_ = checked_channels(image);
    if (area_of(image) != settings_->tiles().picture)
        fail(ErrorKind::argument, "the image's area has changed since opj_setup_encoder");
    image_ = take_image(image);
    picture_.clear();
    next_tile_ = 0;
    is_written_ = false;
}

void Compressor::check_started() const {
    if (!image_) fail(ErrorKind::argument, "opj_start_compress must come first");
}

void Compressor::encode(const Stream& stream) {
    check_started();
    Planes planes = planes_in(settings_->tiles().picture, channels_);
    for (std::size_t c = 0; c < planes.size(); ++c) {
        const opj_image_comp_t& component = image_->comps[c];
        const Extent size = planes[c].area.extent();
        if (component.data == nullptr || std::size_t{component.w} * component.h < size.pixels())
            fail(ErrorKind::argument, "component {} lacks the {}x{} samples of the image's area", c, size.width,
                 size.height);
        planes[c].channel.type = PELWAVE_I32;
        planes[c].data = reinterpret_cast<std::byte*>(component.data);
    }
    gather(planes, false);
    reset_components(*image_, image_->numcomps);
    write_file(stream);
}

void Compressor::write_tile(const Stream& stream, std::uint32_t tile, std::span<std::uint8_t> data) {
    check_started();
    if (tile != next_tile_)
        fail(ErrorKind::argument, "tiles come in order, so the next is {}, and not {}", next_tile_, tile);
    Planes planes = planes_in(settings_->tiles().area(tile), channels_);
    if (data.size() != bytes_of(planes))
        fail(ErrorKind::argument, "tile {} has {} bytes, and not {}", tile, bytes_of(planes), data.size());
    place_in(planes, data.data());
    gather(planes, true);
    if (++next_tile_ == settings_->tiles().count()) write_file(stream);
}

void Compressor::end() const {
    check_started();
    if (!is_written_) fail(ErrorKind::argument, "the picture is not whole, so nothing was written");
}

void Compressor::gather(const Planes& planes, bool may_spill) {
    if (picture_.empty()) {
        // The encoder takes planes of one type.
        Planes whole = planes_in(settings_->tiles().picture, channels_);
        const PelwaveSampleType widest = std::ranges::max(channels_, {}, &PelwaveChannel::bits).type;
        for (Plane& plane : whole) plane.channel.type = widest;
        memory_ = plane_memory(bytes_of(whole), may_spill);
        place_in(whole, memory_.get());
        picture_ = std::move(whole);
    }
    for (std::size_t c = 0; c < planes.size(); ++c) {
        if (copy_clamped(planes[c], picture_[c]))
            warn(fmt::format("samples of component {} do not fit in its {} bits, and are clamped", c,
                             channels_[c].bits));
    }
}

void Compressor::write_file(const Stream& stream) {
    if (stream.is_input || stream.write == nullptr) fail(ErrorKind::argument, "the stream is not for writing");
    const auto write = [](void* user, const void* bytes, std::size_t count) {
        return static_cast<const Stream*>(user)->write_all({static_cast<const std::uint8_t*>(bytes), count}) ? 0 : 1;
    };
    const PelwaveOutput output{sizeof output, nullptr, write, const_cast<Stream*>(&stream)};
    std::vector<PelwavePlane> planes(picture_.size());
    std::ranges::transform(picture_, planes.begin(), &Plane::for_library);

    PelwaveEncodeJob job{};
    job.size = sizeof job;
    job.planes = planes.data();
    job.plane_count = planes.size();
    job.output = &output;
    job.width = settings_->tiles().picture.width();
    job.height = settings_->tiles().picture.height();
    if (has_boxes) set_labels(*image_, job);

    const auto encode_with = [&](PelwaveEncodeOptions options) {
        options.flags |= extra_flags_;
        options.guard_bits = guard_bits_.value_or(options.guard_bits);
        return monitored([&](const PelwaveMonitor* monitor) {
            return pelwave_encode(shared_context(), &options, &job, 1, monitor);
        });
    };
    const auto& with_profile = settings_->with_profile();
    PelwaveStatus status = encode_with(with_profile.value_or(settings_->plain()));
    if (with_profile && status == PELWAVE_ERROR_ARGUMENT) {
        warn(fmt::format("{}; the file claims no profile", pelwave_error_message()));
        status = encode_with(settings_->plain());
    }
    picture_.clear();
    memory_.reset();
    check(status);
    is_written_ = true;
}

}  // namespace pelwave::openjp2
