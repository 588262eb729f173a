#include <pelwave/decoder.hpp>

#include "codec/decode_checks.hpp"
#include "codec/decoder_slot.hpp"
#include "codec/frame_pipeline.hpp"

namespace pelwave {

using namespace detail;

Shape decoded_shape(const FileInfo& file, bool planar) {
    return shape_of(file.components, planar);
}

FrameLayout decoded_layout(const FileInfo& file) {
    FrameLayout layout = planes_of(file.components);
    layout.is_ycbcr |= file.colour_space == "sYCC" && layout.components >= 3;
    return layout;
}

struct Decoder::State {
    State(Device on, DecodeOptions chosen)
        : device(std::move(on)),
          options(std::move(chosen)),
          pipeline(options.frames_in_flight, [this] { return std::make_unique<DecoderSlot>(device, options, false); }) {
    }

    Device device;
    DecodeOptions options;
    FramePipeline<DecoderSlot> pipeline;
};

Decoder::Decoder(const Device& device, const DecodeOptions& options)
    : state_(std::make_unique<State>(device, options)) {}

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
    state_->pipeline.run([&](DecoderSlot& slot) { slot.decode(MemorySource(bytes), target); });
}

void Decoder::decode(ByteSpan bytes, const WritableView& target) {
    state_->pipeline.run([&](DecoderSlot& slot) { slot.decode(MemorySource(bytes), target); });
}

std::vector<Image> Decoder::decode_components(const Source& source) {
    return state_->pipeline.run([&](DecoderSlot& slot) { return slot.decode_components(source); });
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

std::vector<StageTime> Decoder::profile(ByteSpan bytes) {
    DecoderSlot slot(state_->device, state_->options, true);
    return profile_stages(slot.queue(), [&] { slot.decode(MemorySource(bytes)); });
}

}  // namespace pelwave
