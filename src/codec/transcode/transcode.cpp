#include <pelwave/transcode.hpp>

#include <deque>

#include "codec/transcode/transcoder_slot.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// Takes the bytes of a task's new blocks, and writes its file as soon as it has them all.
class BlockCollector final : public Sink {
public:
    explicit BlockCollector(TranscodeTask& task) : task_(task) {}

    void write(ByteSpan bytes) override {
        task_.guard([&] {
            const std::uint64_t size = task_.undelivered_range.size();
            if (bytes.size() == size) return task_.write(MemorySource(bytes));
            held_.reserve(size);
            held_.insert(held_.end(), bytes.begin(), bytes.end());
            if (held_.size() == size) task_.write(MemorySource(held_));
        });
    }

private:
    TranscodeTask& task_;
    std::vector<std::uint8_t> held_;
};

struct TranscodeEngine : Engine {
    TranscodeEngine(const Device& device, const TranscodeOptions& options)
        : context{device, options}, scheduler(scheduler_for(*this, device.state(), options.frames_in_flight)) {}

    std::unique_ptr<Slot> make_slot() override { return std::make_unique<TranscoderSlot>(context.device.state()); }

    void deliver(Tasks tasks) override {
        std::deque<BlockCollector> collectors;
        StagedDownloads downloads(context.device.state(), "download blocks");
        for (Task* task : tasks) {
            auto& own = static_cast<TranscodeTask&>(*task);
            const ByteRange& range = own.undelivered_range;
            if (own.spill) {
                own.guard([&] { own.write(*own.spill); });
            } else if (range.size() == 0) {
                BlockCollector(own).write({});
            } else {
                downloads.add(std::move(own.undelivered),
                              {{Rows::run(range.size(), range.begin), nullptr, &collectors.emplace_back(own)}});
            }
        }
        downloads.finish();
    }

    TranscodeContext context;
    Scheduler scheduler;
};

/// The engine of a device's calls to `transcode`. It lasts while any of them does.
class SharedTranscodeEngine {
public:
    explicit SharedTranscodeEngine(DeviceState& /*device*/) {}

    std::shared_ptr<TranscodeEngine> get(const Device& device) {
        const std::lock_guard lock(mutex_);
        std::shared_ptr<TranscodeEngine> engine = engine_.lock();
        if (!engine) engine_ = engine = std::make_shared<TranscodeEngine>(device, TranscodeOptions());
        return engine;
    }

private:
    std::mutex mutex_;
    std::weak_ptr<TranscodeEngine> engine_;
};

}  // namespace

std::vector<std::string> transcode(const Device& device, const Source& source, Sink& sink,
                                   const TranscodeOptions& options) {
    const std::shared_ptr<TranscodeEngine> engine = device.state().kept<SharedTranscodeEngine>().get(device);
    TranscodeTask task(engine->context, source, sink, options);
    engine->scheduler.run(task);
    task.outcome.throw_if_failed();
    return task.take_result().warnings;
}

struct Transcoder::State final : TranscodeEngine {
    using TranscodeEngine::TranscodeEngine;
};

Transcoder::Transcoder(const Device& device, const TranscodeOptions& options)
    : state_(std::make_unique<State>(device, options)) {}

Transcoder::Transcoder(Transcoder&&) noexcept = default;
Transcoder& Transcoder::operator=(Transcoder&&) noexcept = default;
Transcoder::~Transcoder() = default;

RequestResult Transcoder::run(const TranscodeRequest& request) {
    TranscodeTask task(state_->context, request);
    state_->scheduler.run(task);
    return task.take_result();
}

std::vector<RequestResult> Transcoder::run_batch(std::span<const TranscodeRequest> requests, const Control& control) {
    return run_requests<TranscodeTask>(state_->scheduler, state_->context, requests, control);
}

std::future<RequestResult> Transcoder::submit(TranscodeRequest request) {
    return submit_task<TranscodeTask>(
        state_->scheduler, [](TranscodeTask& task) { return task.take_result(); }, state_->context, std::move(request));
}

}  // namespace pelwave
