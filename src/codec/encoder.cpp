#include <pelwave/encoder.hpp>

#include "codec/encode_parameters.hpp"
#include "codec/frame_pipeline.hpp"
#include "codec/frame_plan.hpp"
#include "codec/gatherer.hpp"
#include "codec/ht/ht_coder.hpp"
#include "image/storage.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// The kernels only tell that there is such a sample; this finds it.
[[noreturn]] void fail_for_sample_out_of_range(const Image& picture) {
    const HostImage copy = download(picture);
    const HostView samples = copy.view();
    const Shape& shape = picture.shape();
    for (std::size_t i = 0; i < shape.extent.pixels(); ++i) {
        const Point at{i % shape.extent.width, i / shape.extent.width};
        for (int c = 0; c < shape.components(); ++c) {
            const auto sample = static_cast<std::int64_t>(samples.sample(at.x, at.y, c));
            if (sample >= shape.format.minimum() && sample <= shape.format.maximum()) continue;
            fail(ErrorKind::argument,
                 "the sample at ({}, {}) of component {} is {}, outside the {}-bit range of {} to {}", at.x, at.y, c,
                 sample, shape.format.bits(), shape.format.minimum(), shape.format.maximum());
        }
    }
    fail(ErrorKind::argument, "the picture changed while it was being encoded");
}

/// Encodes one frame at a time.
class EncoderSlot {
public:
    EncoderSlot(const Device& device, const EncodeOptions& options, bool timed)
        : device_(device),
          options_(options),
          queue_(device.state().make_side_queue(timed), timed),
          gatherer_(device.state()) {}

    Queue& queue() { return queue_; }

    Codestream encode(const Image& picture) {
        check_on_device(picture, device_);
        device_.finish();
        return run(picture);
    }

    Codestream encode(const HostView& picture) {
        enqueue_upload(queue_, picture, staging_.like(device_, picture));
        return run(staging_.image());
    }

private:
    struct Plan {
        Plan(const Image& picture, const Parameters& parameters, const EncodeOptions& options)
            : shape(picture.shape()),
              frame(picture.device().state(), Direction::analysis, parameters, {},
                    PictureMap::of(picture, parameters.size)),
              coder(make_ht_encoder(picture.device().state(), frame.blocks())),
              writer(frame.layout(), {options.container, options.tlm, options.plt}) {}

        [[nodiscard]] bool serves(const Image& picture) const {
            return picture.shape() == shape && PictureMap::of(picture, frame.parameters().size) == frame.picture();
        }

        Shape shape;
        FramePlan frame;
        std::unique_ptr<BlockEncoder> coder;
        CodestreamWriter writer;
    };

    Codestream run(const Image& picture) {
        if (!plan_ || !plan_->serves(picture))
            plan_.emplace(picture, parameters_for(picture.shape(), options_), options_);
        device_.state().in_turn([&] {
            plan_->frame.enqueue_transform(queue_, picture.storage().buffer);
            plan_->coder->enqueue(queue_, plan_->frame.indices());
        });
        if (plan_->frame.levels().take_range_fault(queue_)) fail_for_sample_out_of_range(picture);

        const CodedBlocks& coded = plan_->coder->collect(queue_);
        const Assembly* assembly = nullptr;
        queue_.on_host("write headers (host)", [&] { assembly = &plan_->writer.write(coded); });
        return gatherer_.gather(queue_, *assembly, plan_->coder->bytes());
    }

    const Device& device_;
    const EncodeOptions& options_;
    Queue queue_;
    Gatherer gatherer_;
    StagingImage staging_;
    std::optional<Plan> plan_;
};

}  // namespace

struct Encoder::State {
    State(Device on, EncodeOptions chosen)
        : device(std::move(on)),
          options(std::move(chosen)),
          pipeline(options.frames_in_flight, [this] { return std::make_unique<EncoderSlot>(device, options, false); }) {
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

Codestream Encoder::encode(const Image& picture) {
    return state_->pipeline.run([&](EncoderSlot& slot) { return slot.encode(picture); });
}

Codestream Encoder::encode(const HostView& picture) {
    return state_->pipeline.run([&](EncoderSlot& slot) { return slot.encode(picture); });
}

void Encoder::encode(const Image& picture, Sink& sink) {
    sink.write(encode(picture).bytes());
}

void Encoder::encode(const HostView& picture, Sink& sink) {
    sink.write(encode(picture).bytes());
}

std::future<Codestream> Encoder::submit(const Image& picture) {
    return state_->pipeline.submit([picture = picture](EncoderSlot& slot) { return slot.encode(picture); });
}

std::future<Codestream> Encoder::submit(const HostView& picture) {
    return state_->pipeline.submit([picture](EncoderSlot& slot) { return slot.encode(picture); });
}

std::vector<StageTime> Encoder::profile(const Image& picture) {
    EncoderSlot slot(state_->device, state_->options, true);
    return profile_stages(slot.queue(), [&] { slot.encode(picture); });
}

}  // namespace pelwave
