#include <pelwave/encoder.hpp>

#include "codec/encode/encode_parameters.hpp"
#include "codec/encode/encoder_slot.hpp"
#include "codec/frame_pipeline.hpp"
#include "codec/groups.hpp"

namespace pelwave {

using namespace detail;

namespace {

EncodeReport written(const Codestream& coded, Sink& sink) {
    sink.write(coded.bytes());
    return coded.report;
}

}  // namespace

struct Encoder::State {
    State(Device on, EncodeOptions chosen)
        : device(std::move(on)),
          options(std::move(chosen)),
          pipeline(options.frames_in_flight, [this] { return std::make_unique<EncoderSlot>(device, options, false); }) {
    }

    template <typename Picture>
    std::vector<Codestream> encode_batch(std::span<const Picture> pictures, const Metadata& metadata) {
        std::vector<Codestream> files(pictures.size());
        if (files.empty()) return files;
        const auto encode = [&](EncoderSlot& slot, std::size_t first, std::size_t count) {
            slot.encode_batch(pictures.subspan(first, count), metadata, std::span(files).subspan(first, count), first);
        };
        std::size_t size = 1;
        as_picture_of_batch(0, [&] {
            const Parameters parameters = parameters_for(pictures[0].shape(), options, metadata.colour_space);
            if (target_for(parameters.size, options).takes_all(parameters)) size = group_size(pictures[0].shape());
        });
        pipeline.run_groups(files.size(), size, encode);
        return files;
    }

    Device device;
    EncodeOptions options;
    FramePipeline<EncoderSlot> pipeline;
};

Encoder::Encoder(const Device& device, const EncodeOptions& options) {
    validate(options);
    state_ = std::make_unique<State>(device, options);
}

Encoder::Encoder(Encoder&&) noexcept = default;
Encoder& Encoder::operator=(Encoder&&) noexcept = default;
Encoder::~Encoder() = default;

Codestream Encoder::encode(const Image& picture, const Metadata& metadata) {
    return state_->pipeline.run([&](EncoderSlot& slot) { return slot.encode(picture, metadata); });
}

Codestream Encoder::encode(const HostView& picture, const Metadata& metadata) {
    return state_->pipeline.run([&](EncoderSlot& slot) { return slot.encode(picture, metadata, {}); });
}

EncodeReport Encoder::encode(const Image& picture, Sink& sink, const Metadata& metadata) {
    return written(encode(picture, metadata), sink);
}

EncodeReport Encoder::encode(const HostView& picture, Sink& sink, const Metadata& metadata) {
    return written(encode(picture, metadata), sink);
}

EncodeReport Encoder::encode(const Shape& shape, const RowReader& read, Sink& sink, const Metadata& metadata,
                             const std::string& comment) {
    return state_->pipeline.run([&](EncoderSlot& slot) { return slot.encode({shape, read}, sink, metadata, comment); });
}

std::vector<Codestream> Encoder::encode_batch(std::span<const Image> pictures, const Metadata& metadata) {
    return state_->encode_batch(pictures, metadata);
}

std::vector<Codestream> Encoder::encode_batch(std::span<const HostView> pictures, const Metadata& metadata) {
    return state_->encode_batch(pictures, metadata);
}

std::future<Codestream> Encoder::submit(const Image& picture, const Metadata& metadata) {
    return state_->pipeline.submit(
        [picture = picture, metadata = metadata](EncoderSlot& slot) { return slot.encode(picture, metadata); });
}

std::future<Codestream> Encoder::submit(const HostView& picture, const Metadata& metadata, const std::string& comment) {
    return state_->pipeline.submit([=](EncoderSlot& slot) { return slot.encode(picture, metadata, comment); });
}

std::future<Codestream> Encoder::submit(ByteSpan frame, const FrameLayout& layout, const std::string& comment) {
    return state_->pipeline.submit([=](EncoderSlot& slot) { return slot.encode(frame, layout, comment); });
}

std::vector<StageTime> Encoder::profile(const Image& picture) {
    EncoderSlot slot(state_->device, state_->options, true);
    return profile_stages(slot.queue(), [&] { slot.encode(picture, {}); });
}

}  // namespace pelwave
