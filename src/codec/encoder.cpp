#include <pelwave/encoder.hpp>

#include "codec/encode_parameters.hpp"
#include "codec/frame_pipeline.hpp"
#include "codec/frame_plan.hpp"
#include "codec/frame_staging.hpp"
#include "codec/gatherer.hpp"
#include "codec/ht/ht_coder.hpp"
#include "codec/staging_image.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// The kernels only tell that there is such a sample; this finds it.
[[noreturn]] void fail_for_sample_out_of_range(const std::vector<HostView>& parts) {
    int first_component = 0;
    for (const HostView& samples : parts) {
        const Shape& shape = samples.shape();
        for (std::size_t i = 0; i < shape.extent.pixels(); ++i) {
            const Point at{i % shape.extent.width, i / shape.extent.width};
            for (int c = 0; c < shape.components(); ++c) {
                const auto sample = static_cast<std::int64_t>(samples.sample(at.x, at.y, c));
                if (sample >= shape.format.minimum() && sample <= shape.format.maximum()) continue;
                fail(ErrorKind::argument,
                     "the sample at ({}, {}) of component {} is {}, outside the {}-bit range of {} to {}", at.x, at.y,
                     first_component + c, sample, shape.format.bits(), shape.format.minimum(), shape.format.maximum());
            }
        }
        first_component += shape.components();
    }
    fail(ErrorKind::argument, "the picture changed while it was being encoded");
}

[[noreturn]] void fail_for_sample_out_of_range(const FrameLayout& layout, ByteSpan frame) {
    std::vector<std::uint8_t> plain(layout.plain().bytes());
    unpack(layout, frame, plain);
    const int count = layout.interleaved ? 1 : layout.components;
    std::vector<HostView> planes;
    planes.reserve(count);
    for (int index = 0; index < count; ++index) planes.push_back(layout.plain().plane(plain, index));
    fail_for_sample_out_of_range(planes);
}

/// Encodes one frame at a time.
class EncoderSlot {
public:
    EncoderSlot(const Device& device, const EncodeOptions& options, bool timed)
        : device_(device),
          options_(options),
          queue_(device.state().make_side_queue(timed), timed),
          gatherer_(device.state()),
          frame_staging_(device.state()) {}

    Queue& queue() { return queue_; }

    Codestream encode(const Image& picture) {
        check_on_device(picture, device_);
        std::optional<Patch> patch = plain_patch(picture);
        if (!patch) {
            patch = staging_.like(device_, picture.shape());
            copy(picture, image_of(device_, *patch));
        }
        device_.finish();
        return run(*patch);
    }

    Codestream encode(const HostView& picture) {
        const Patch& patch = staging_.like(device_, picture);
        enqueue_upload(queue_, picture, patch);
        return run(patch);
    }

    Codestream encode(ByteSpan frame, const FrameLayout& layout, const std::string& comment) {
        check_frame(layout, frame.size());
        const Buffer& samples = frame_staging_.reserve(layout);
        frame_staging_.enqueue_from_host(queue_, layout, frame);
        const Parameters parameters = parameters_for(layout, options_);
        prepare(parameters, PictureMap::of(layout, parameters.size),
                {options_.container,
                 options_.tlm,
                 options_.plt,
                 {.colour_space = layout.is_ycbcr ? ColourSpace::sycc : ColourSpace::unknown},
                 comment});
        if (!code_blocks(samples)) fail_for_sample_out_of_range(layout, frame);
        return assemble();
    }

private:
    struct Plan {
        Plan(DeviceState& device, const Parameters& parameters, const PictureMap& picture, const WriteOptions& writing)
            : frame(device, Direction::analysis, parameters, {}, picture),
              coder(make_ht_encoder(device, frame.blocks())),
              writer(frame.layout(), writing) {}

        FramePlan frame;
        std::unique_ptr<BlockEncoder> coder;
        CodestreamWriter writer;
    };

    Codestream run(const Patch& picture) {
        const Parameters parameters = parameters_for(picture.shape, options_);
        prepare(parameters, PictureMap::of(picture, parameters.size), {options_.container, options_.tlm, options_.plt});
        if (!code_blocks(picture.memory)) fail_for_sample_out_of_range({download(image_of(device_, picture)).view()});
        return assemble();
    }

    void prepare(const Parameters& parameters, const PictureMap& picture, const WriteOptions& writing) {
        if (!plan_ || plan_->frame.parameters() != parameters || plan_->frame.picture() != picture ||
            plan_->writer.options() != writing) {
            plan_.emplace(device_.state(), parameters, picture, writing);
        }
    }

    /// Returns whether every sample was within its range.
    bool code_blocks(const Buffer& picture) {
        device_.state().in_turn([&] {
            plan_->frame.enqueue_transform(queue_, picture);
            plan_->coder->enqueue(queue_, plan_->frame.indices());
        });
        return !plan_->frame.levels().take_range_fault(queue_);
    }

    Codestream assemble() {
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
    FrameStaging frame_staging_;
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

std::future<Codestream> Encoder::submit(ByteSpan frame, const FrameLayout& layout, const std::string& comment) {
    return state_->pipeline.submit([=](EncoderSlot& slot) { return slot.encode(frame, layout, comment); });
}

std::vector<StageTime> Encoder::profile(const Image& picture) {
    EncoderSlot slot(state_->device, state_->options, true);
    return profile_stages(slot.queue(), [&] { slot.encode(picture); });
}

}  // namespace pelwave
