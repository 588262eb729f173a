#include "codec/decoder_slot.hpp"

#include "codec/decode_checks.hpp"
#include "image/shape.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

DecoderSlot::Plan::Plan(DeviceState& device, const Parameters& parameters, const ParseLimits& limits,
                        const PictureMap& picture)
    : frame(device, Direction::synthesis, parameters, limits, picture),
      packets(frame.layout()),
      coder(make_block_decoder(device, frame.blocks())) {}

Image DecoderSlot::decode(const Source& source) {
    begin(source);
    const Patch picture =
        Patch::allocate(device_, shape_of(headers_.parameters.size.component_infos(), options_.planar));
    device_.finish();
    enqueue(picture);
    finish();
    return image_of(device_, picture);
}

void DecoderSlot::decode(const Source& source, const Image& target) {
    check_on_device(target, device_);
    begin(source);
    check_target(target.shape());
    const std::optional<Patch> own = plain_patch(target);
    const Patch& patch = own ? *own : staging_.like(device_, target.shape());
    device_.finish();
    enqueue(patch);
    finish();
    if (own) return;
    copy(image_of(device_, patch), target);
    device_.finish();
}

void DecoderSlot::decode(const Source& source, const WritableView& target) {
    begin(source);
    check_target(target.shape());
    const Patch& patch = staging_.like(device_, target);
    enqueue(patch);
    enqueue_download(queue_, patch, target);
    finish();
}

std::vector<std::string> DecoderSlot::decode(const Source& source, std::span<std::uint8_t> frame,
                                             const FrameLayout& layout) {
    check_frame(layout, frame.size());
    begin(source, layout.is_ycbcr);
    FrameLayout own = planes_of(headers_.parameters.size.component_infos());
    own.is_ycbcr |= layout.is_ycbcr;
    own.interleaved = layout.interleaved;
    if (own != layout.plain()) {
        fail(ErrorKind::argument, "the picture is {}, but the target is {}", to_string(own), to_string(layout));
    }
    enqueue(PictureMap::of(layout, headers_.parameters.size), frame_staging_.reserve(layout));
    frame_staging_.enqueue_to_host(queue_, layout, frame);
    plan_->coder->finish(queue_);
    return headers_.warnings;
}

std::vector<Image> DecoderSlot::decode_components(const Source& source) {
    begin(source);
    const ImageSize& size = headers_.parameters.size;
    const std::vector<ComponentInfo> components = size.component_infos();
    // One buffer and one sample width for all, so that a colour transform can write three of them at once.
    const bool wide = std::any_of(components.begin(), components.end(), [](const auto& c) { return c.bits > 8; });
    const auto shape_for = [&](const ComponentInfo& component) {
        return Shape{component.extent,
                     Format(Format::integer(wide ? 16 : 8, component.is_signed).type(), 1, component.bits)};
    };
    std::size_t bytes = 0;
    for (const ComponentInfo& component : components) bytes += Patch::aligned_bytes(shape_for(component));
    Buffer buffer;
    device_.state().reserve(buffer, bytes);

    std::vector<Image> images;
    PictureMap map{wide ? SampleType::u16 : SampleType::u8, {}};
    std::size_t offset = 0;
    for (const ComponentInfo& component : components) {
        const Rect area = size.component_area(size.area, images.size());
        const Patch patch{buffer, shape_for(component), Bytes(offset), Patch::aligned_pitches(shape_for(component))};
        images.push_back(image_of(device_, patch));
        Placement& place = map.components.emplace_back(Placement::of(patch, area.x0, area.y0));
        place.component_step = place.row_step * area.height();
        offset += Patch::aligned_bytes(patch.shape);
    }
    enqueue(map, buffer);
    finish();
    return images;
}

void DecoderSlot::begin(const Source& source, bool expects_ycbcr) {
    queue_.on_host("read headers (host)", [&] {
        const FileStructure file = read_structure(source);
        headers_ = read_headers(source, file.codestream, options_.limits);
        check_decodable(file, headers_.parameters);
        if (file.colour_space == "sYCC" && !expects_ycbcr) {
            headers_.warnings.emplace_back("the samples are sYCC, and stay so");
        }
        if (file.colour_space == "ICC profile") headers_.warnings.emplace_back("the ICC profile is not carried over");
    });
    DeviceState& device = device_.state();
    device.reserve(bytes_, headers_.end + coded_bytes_slack);
    host_bytes_ = source.memory();
    if (host_bytes_.empty()) {
        device.reserve(read_bytes_, headers_.end);
        host_bytes_ = read_bytes_.bytes().first(headers_.end);
        source.read(0, read_bytes_.bytes().first(headers_.end));
    }
    queue_.write("upload codestream", host_bytes_.data(), bytes_, Rows::run(headers_.end));
    queue_.flush();
}

void DecoderSlot::check_target(const Shape& target) const {
    check_plain(target, "decoded into");
    const Shape shape = shape_of(headers_.parameters.size.component_infos(), target.planes > 1);
    const bool holds_samples = !target.format.is_float() && size_of(target.format.type()) <= 2 &&
                               target.format.bits() == shape.format.bits() &&
                               target.format.is_signed() == shape.format.is_signed();
    if (target.extent != shape.extent || target.components() != shape.components() || !holds_samples) {
        fail(ErrorKind::argument, "the picture is {}, but the target is {}", to_string(shape), to_string(target));
    }
}

void DecoderSlot::enqueue(const Patch& target) {
    enqueue(PictureMap::of(target, headers_.parameters.size), target.memory);
}

void DecoderSlot::enqueue(const PictureMap& map, const Buffer& picture) {
    if (!plan_ || plan_->frame.picture() != map || plan_->frame.parameters() != headers_.parameters) {
        plan_.emplace(device_.state(), headers_.parameters, options_.limits, map);
    }
    queue_.on_host("read packet headers (host)",
                   [&] { plan_->coder->prepare(plan_->packets.read(MemorySource(host_bytes_), headers_)); });
    device_.state().in_turn([&] {
        plan_->coder->enqueue(queue_, bytes_, plan_->frame.indices());
        plan_->frame.enqueue_transform(queue_, picture);
    });
}

void DecoderSlot::finish() {
    plan_->coder->finish(queue_);
    if (!options_.on_warning) return;
    for (const std::string& warning : headers_.warnings) options_.on_warning(warning);
}

}  // namespace pelwave::detail
