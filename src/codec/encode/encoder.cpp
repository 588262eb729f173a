#include <pelwave/encoder.hpp>

#include "codec/encode/encoder_slot.hpp"

namespace pelwave {

using namespace detail;

namespace {

Codestream codestream_of(EncodeTask& task) {
    task.outcome.throw_if_failed();
    return task.take_result().codestream;
}

}  // namespace

struct Encoder::State final : Engine {
    State(const Device& device, const EncodeOptions& options)
        : context{device, options}, scheduler(scheduler_for(*this, device.state(), options.frames_in_flight)) {}

    std::unique_ptr<Slot> make_slot() override { return std::make_unique<EncoderSlot>(context.device, false); }

    void deliver(Tasks tasks) override {
        StagedDownloads downloads(context.device.state(), "download codestream");
        for (Task* task : tasks) static_cast<EncodeTask*>(task)->deliver(downloads);
        downloads.finish();
    }

    template <typename... Arguments>
    Codestream encode(Arguments... arguments) {
        EncodeTask task(context, std::move(arguments)...);
        scheduler.run(task);
        return codestream_of(task);
    }

    std::future<Codestream> submit(EncodeRequest request) {
        return submit_task<EncodeTask>(scheduler, &codestream_of, context, std::move(request));
    }

    template <typename Picture>
    std::vector<Codestream> encode_batch(std::span<const Picture> pictures, const Metadata& metadata) {
        std::vector<Codestream> files(pictures.size());
        const Control none;
        BatchProgress progress(none, files.size());
        FirstFailure failure;
        run_tasks(
            scheduler, files.size(), progress,
            [&](std::size_t index) {
                return std::make_unique<EncodeTask>(context, EncodeRequest{pictures[index], metadata});
            },
            [&](std::size_t index, EncodeTask& task) {
                if (failure.note(index, task)) files[index] = codestream_of(task);
                return 1;
            });
        failure.throw_if_any();
        return files;
    }

    EncodeContext context;
    Scheduler scheduler;
};

Encoder::Encoder(const Device& device, const EncodeOptions& options) {
    validate(options);
    state_ = std::make_unique<State>(device, options);
}

Encoder::Encoder(Encoder&&) noexcept = default;
Encoder& Encoder::operator=(Encoder&&) noexcept = default;
Encoder::~Encoder() = default;

const Device& Encoder::device() const {
    return state_->context.device;
}

const EncodeOptions& Encoder::options() const {
    return state_->context.options;
}

EncodeResult Encoder::run(const EncodeRequest& request) {
    EncodeTask task(state_->context, request);
    state_->scheduler.run(task);
    return task.take_result();
}

std::vector<EncodeResult> Encoder::run_batch(std::span<const EncodeRequest> requests, const Control& control) {
    return run_requests<EncodeTask>(state_->scheduler, state_->context, requests, control);
}

std::future<EncodeResult> Encoder::submit(EncodeRequest request) {
    return submit_task<EncodeTask>(
        state_->scheduler, [](EncodeTask& task) { return task.take_result(); }, state_->context, std::move(request));
}

Codestream Encoder::encode(const Image& picture, const Metadata& metadata) {
    return state_->encode(EncodeRequest{picture, metadata});
}

Codestream Encoder::encode(const HostView& picture, const Metadata& metadata) {
    return state_->encode(EncodeRequest{picture, metadata});
}

Codestream Encoder::encode(const Frame& picture, const Metadata& metadata) {
    return state_->encode(EncodeRequest{picture, metadata});
}

Codestream Encoder::encode(const Expression& picture, const Metadata& metadata) {
    return state_->encode(EncodeRequest{picture, metadata});
}

EncodeReport Encoder::encode(const Expression& picture, Sink& sink, const Metadata& metadata) {
    return state_->encode(EncodeRequest{picture, metadata, {}, &sink}).report;
}

EncodeReport Encoder::encode(const Image& picture, Sink& sink, const Metadata& metadata) {
    return state_->encode(EncodeRequest{picture, metadata, {}, &sink}).report;
}

EncodeReport Encoder::encode(const HostView& picture, Sink& sink, const Metadata& metadata) {
    return state_->encode(EncodeRequest{picture, metadata, {}, &sink}).report;
}

EncodeReport Encoder::encode(const Shape& shape, const RowReader& read, Sink& sink, const Metadata& metadata,
                             const std::string& comment) {
    return state_->encode(SourceImage::Part{shape, std::cref(read)}, EncodeRequest{Frame(), metadata, comment, &sink})
        .report;
}

std::vector<Codestream> Encoder::encode_batch(std::span<const Image> pictures, const Metadata& metadata) {
    return state_->encode_batch(pictures, metadata);
}

std::vector<Codestream> Encoder::encode_batch(std::span<const HostView> pictures, const Metadata& metadata) {
    return state_->encode_batch(pictures, metadata);
}

std::future<Codestream> Encoder::submit(const Image& picture, const Metadata& metadata) {
    return state_->submit({picture, metadata});
}

std::future<Codestream> Encoder::submit(const HostView& picture, const Metadata& metadata, const std::string& comment) {
    return state_->submit({picture, metadata, comment});
}

std::future<Codestream> Encoder::submit(ByteSpan frame, const FrameLayout& layout, const std::string& comment) {
    return state_->submit({StoredInput{layout, frame}, {}, comment});
}

std::vector<StageTime> Encoder::profile(const Image& picture) {
    EncoderSlot slot(state_->context.device, true);
    return profile_stages(slot.queue(), [&] {
        EncodeTask task(state_->context, {picture});
        task.load(Arrival::alone);
        LoneGroup group(task);
        slot.run(group);
    });
}

}  // namespace pelwave
