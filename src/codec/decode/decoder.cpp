#include <pelwave/decoder.hpp>

#include <set>

#include "codec/decode/decoder_slot.hpp"
#include "codec/decode/output_shapes.hpp"
#include "codec/frame_pipeline.hpp"
#include "codec/groups.hpp"
#include "codestream/file_info.hpp"

namespace pelwave {

using namespace detail;

void validate(const DecodeOptions& options) {
    if (options.reduce < 0 || options.reduce > max_levels) {
        fail(ErrorKind::argument, "the reduction must be 0 to {}, not {}", max_levels, options.reduce);
    }
    if (options.layers && *options.layers < 1)
        fail(ErrorKind::argument, "the layers must be 1 or more, not {}", *options.layers);
    if (const auto& box = options.region;
        box && (box->width == 0 || box->height == 0 || box->z != 0 || box->depth != 1)) {
        fail(ErrorKind::argument, "a region is flat, and has a width and a height above 0");
    }
    std::set<int> seen;
    for (const int component : options.components) {
        if (component < 0) fail(ErrorKind::argument, "components are numbered from 0, not {}", component);
        if (!seen.insert(component).second) fail(ErrorKind::argument, "component {} is asked for twice", component);
    }
}

FileInfo decoded_info(const Source& source, const DecodeOptions& options) {
    validate(options);
    const OpenFile file(source, options);
    FileInfo info = file_info(source, file.structure, file.headers);
    info.extent = file.view.area.extent();
    info.channels = file.view.outputs;
    info.metadata = file.view.metadata;
    info.warnings = file.warnings();
    return info;
}

Shape decoded_shape(const FileInfo& file, bool planar) {
    return common_shape(file.channels, planar);
}

FrameLayout decoded_layout(const FileInfo& file) {
    FrameLayout layout = planes_of(file.channels);
    layout.is_ycbcr |= file.metadata.colour_space == ColourSpace::sycc && layout.components >= 3;
    return layout;
}

struct Decoder::State {
    State(Device on, DecodeOptions chosen)
        : device(std::move(on)),
          options(std::move(chosen)),
          pipeline(options.frames_in_flight, [this] { return std::make_unique<DecoderSlot>(device, options, false); }) {
    }

    template <typename Picture>
    void decode_batch(std::span<const ByteSpan> files, std::span<Picture> targets) {
        if (files.size() != targets.size()) {
            fail(ErrorKind::argument, "a batch of {} files needs as many targets, not {}", files.size(),
                 targets.size());
        }
        if (files.empty()) return;
        std::size_t size = 1;
        as_picture_of_batch(0, [&] { size = group_size(OpenFile(MemorySource(files[0]), options).output_samples()); });
        pipeline.run_groups(files.size(), size, [&](DecoderSlot& slot, std::size_t first, std::size_t count) {
            slot.decode_batch(files.subspan(first, count), targets.subspan(first, count), first);
        });
    }

    Device device;
    DecodeOptions options;
    FramePipeline<DecoderSlot> pipeline;
};

Decoder::Decoder(const Device& device, const DecodeOptions& options) {
    validate(options);
    state_ = std::make_unique<State>(device, options);
}

Decoder::Decoder(Decoder&&) noexcept = default;
Decoder& Decoder::operator=(Decoder&&) noexcept = default;
Decoder::~Decoder() = default;

Image Decoder::decode(ByteSpan bytes) {
    return decode(MemorySource(bytes));
}

Image Decoder::decode(const Source& source) {
    return state_->pipeline.run([&](DecoderSlot& slot) { return slot.decode(source); });
}

void Decoder::decode(ByteSpan bytes, const Image& target) {
    decode(MemorySource(bytes), target);
}

void Decoder::decode(const Source& source, const Image& target) {
    state_->pipeline.run([&](DecoderSlot& slot) { slot.decode(source, target); });
}

void Decoder::decode(ByteSpan bytes, const WritableView& target) {
    decode(MemorySource(bytes), target);
}

void Decoder::decode(const Source& source, const WritableView& target) {
    state_->pipeline.run([&](DecoderSlot& slot) { slot.decode(source, target); });
}

std::vector<Image> Decoder::decode_components(const Source& source) {
    return state_->pipeline.run([&](DecoderSlot& slot) { return slot.decode_components(source); });
}

void Decoder::decode_strips(const Source& source, const StripConsumer& consume) {
    state_->pipeline.run([&](DecoderSlot& slot) { slot.decode_strips(source, consume); });
}

std::vector<Image> Decoder::decode_batch(std::span<const ByteSpan> files) {
    std::vector<std::optional<Image>> made(files.size());
    state_->decode_batch(files, std::span(made));
    std::vector<Image> images;
    images.reserve(made.size());
    for (std::optional<Image>& image : made) images.push_back(std::move(image).value());
    return images;
}

void Decoder::decode_batch(std::span<const ByteSpan> files, std::span<const Image> targets) {
    state_->decode_batch(files, targets);
}

void Decoder::decode_batch(std::span<const ByteSpan> files, std::span<const WritableView> targets) {
    state_->decode_batch(files, targets);
}

std::future<Image> Decoder::submit(ByteSpan bytes) {
    return state_->pipeline.submit([bytes](DecoderSlot& slot) { return slot.decode(MemorySource(bytes)); });
}

std::future<void> Decoder::submit(ByteSpan bytes, const Image& target) {
    return state_->pipeline.submit(
        [bytes, target = target](DecoderSlot& slot) { slot.decode(MemorySource(bytes), target); });
}

std::future<void> Decoder::submit(ByteSpan bytes, const WritableView& target) {
    return state_->pipeline.submit([bytes, target](DecoderSlot& slot) { slot.decode(MemorySource(bytes), target); });
}

std::future<std::vector<std::string>> Decoder::submit(ByteSpan bytes, std::span<std::uint8_t> frame,
                                                      const FrameLayout& layout) {
    return state_->pipeline.submit([=](DecoderSlot& slot) { return slot.decode(MemorySource(bytes), frame, layout); });
}

std::future<std::vector<std::string>> Decoder::submit(const Source& source, std::span<std::uint8_t> frame,
                                                      const FrameLayout& layout) {
    return state_->pipeline.submit([=, &source](DecoderSlot& slot) { return slot.decode(source, frame, layout); });
}

std::vector<StageTime> Decoder::profile(ByteSpan bytes) {
    DecoderSlot slot(state_->device, state_->options, true);
    return profile_stages(slot.queue(), [&] { slot.decode(MemorySource(bytes)); });
}

}  // namespace pelwave
