#include "files/engine.hpp"

#include <algorithm>
#include <bit>
#include <future>
#include <thread>
#include <utility>

#include <pelwave/georeferencing.hpp>
#include <pelwave/parallel.hpp>

#include "files/frame_batch.hpp"
#include "files/messages.hpp"

namespace pelwave::detail::files {

namespace {

int job_count(const FileOptions& options) {
    // Further jobs would hide some waiting for the device, but lose as much to their own first allocations.
    return options.jobs.value_or(static_cast<int>(std::clamp<std::size_t>(host_threads(), 4, 16)));
}

void throw_if_stopped(const std::stop_token& stop) {
    if (stop.stop_requested()) throw Error(ErrorKind::cancelled, "the run was cancelled");
}

class Engine {
public:
    /// `stop` hears the caller's request, and is also how the engine ends its own waits for pipes.
    Engine(const RunNames& names, Destination destination, const FileOptions& options, const Conversion& conversion,
           std::stop_source stop)
        : destination_(std::move(destination)),
          options_(options),
          conversion_(conversion),
          jobs_(job_count(options)),
          stop_(std::move(stop)),
          statistics_(options, callbacks_),
          source_(inputs_of(names, conversion.formats, options.recursive), conversion.formats, destination_, options,
                  statistics_, stop_.get_token()),
          contexts_(options, conversion.codec, jobs_),
          writer_(destination_, stop_.get_token()) {}

    FileReport run() {
        // Their destructors wait for the workers, also after an exception.
        std::vector<std::future<void>> threads;
        try {
            callbacks_.run_posted();
            report_progress();
            running_ = std::min<std::uint64_t>(jobs_, source_.expected_frames().value_or(jobs_));
            threads.resize(running_);
            for (std::size_t thread = 0; thread < threads.size(); ++thread)
                threads[thread] = std::async(std::launch::async, [this, thread] { work(thread); });
            supervise();
        } catch (...) {
            stop_.request_stop();
            writer_.abandon();
            throw;
        }
        for (std::future<void>& thread : threads) thread.get();
        return finish();
    }

private:
    /// Runs the callbacks until the workers have ended.
    void supervise() {
        constexpr auto interval = std::chrono::milliseconds(100);
        auto next_report = std::chrono::steady_clock::now() + interval;
        while (running_ > 0) {
            callbacks_.wait_until(next_report, stop_.get_token());
            throw_if_stopped(stop_.get_token());
            callbacks_.run_posted();
            if (const auto now = std::chrono::steady_clock::now(); running_ == 0 || now >= next_report) {
                report_progress(running_ == 0);
                next_report = now + interval;
            }
        }
    }

    void report_progress(bool finished = false) {
        FileProgress progress = statistics_.progress();
        progress.expected = source_.expected_frames();
        progress.is_sequence = source_.is_sequence();
        progress.finished = finished;
        if (options_.on_progress) options_.on_progress(progress);
        // The caller's token says so at once, while another thread may still be passing the request on.
        throw_if_stopped(options_.stop);
    }

    FileReport finish() {
        const std::uint64_t failed = statistics_.progress().failed;
        writer_.finish(failed);
        if (const auto stale = source_.stale_output(); stale && failed == 0 && options_.on_warning)
            options_.on_warning(*stale, "this file is from an earlier run, and would pass for the next frame");
        FileReport report = statistics_.report();
        report.other_entries = source_.inputs().other_entries;
        report.is_sequence = source_.is_sequence();
        for (const DeviceContext& context : contexts_.opened()) report.devices.push_back(context.device);
        return report;
    }

    /// What it throws ends the whole run.
    void work(std::size_t thread) {
        const auto sign_off = [this] { callbacks_.post([this] { --running_; }); };
        Worker worker(contexts_, thread, jobs_, stop_.get_token());
        std::deque<PendingFrame> frames;
        try {
            for (gather(frames, worker); !frames.empty(); gather(frames, worker)) {
                run_frames(frames, worker);
                for (; !frames.empty(); frames.pop_front()) {
                    finish(frames.front(), worker);
                    writer_.end_turn(frames.front().item);
                }
            }
        } catch (...) {
            has_failed_ = true;
            for (; !frames.empty(); frames.pop_front()) writer_.end_turn(frames.front().item);
            sign_off();
            throw;
        }
        sign_off();
    }

    /// Small frames go to the codec many at a time, since a thread that waited for each would leave the device idle.
    void gather(std::deque<PendingFrame>& frames, Worker& worker) {
        constexpr std::uint64_t most_frames = 32;
        constexpr std::uint64_t bytes_of_all_jobs = 512 << 20;
        const std::uint64_t share = source_.expected_frames().value_or(0) / jobs_;
        const std::uint64_t wanted = std::bit_floor(std::clamp<std::uint64_t>(share, 1, most_frames));
        const std::uint64_t most_bytes = std::min<std::uint64_t>(Worker::most_batch_bytes, bytes_of_all_jobs / jobs_);
        const BufferProvider buffer = [&](std::size_t bytes) { return worker.pipe_buffer(bytes); };
        const std::uint64_t expected = source_.expected_frames().value_or(0);
        worker.begin_batch(expected - std::min(expected, taken_frames_.load()));
        // A pipe has no expected frames, and so goes one at a time.
        for (std::uint64_t bytes = 0; frames.size() < wanted && bytes < most_bytes;) {
            std::optional<WorkItem> item = has_failed_ || stop_.stop_requested() ? std::nullopt : source_.next(buffer);
            if (!item) return;
            ++taken_frames_;
            // The frame holds its file open, and so must not last as long as the item.
            std::optional<ClipFrame> read = std::exchange(item->frame, std::nullopt);
            PendingFrame& frame = frames.emplace_back(writer_, std::move(*item));
            blaming_input(frame.item, [&] {
                if (!read) read = source_.open(frame.item, buffer);
                if (read) frame.result = conversion_.convert({std::move(*read), sidecars_of(frame.item)}, worker);
            });
            if (frame.result)
                bytes += frame.result->stream && !frame.result->begin ? most_bytes : frame.result->work_bytes;
            // The host gains nothing by a batch, and would hold on to it once a GPU is ready.
            if (worker.is_on_host()) return;
        }
    }

    std::vector<std::filesystem::path> sidecars_of(const WorkItem& item) {
        return item.input == "-" ? std::vector<std::filesystem::path>() : sidecars_.beside(item.input);
    }

    /// Returns whether `work` succeeded, and else records its failure.
    template <typename Work>
    bool blaming_input(const WorkItem& item, Work&& work) {
        try {
            work();
            return true;
        } catch (const OutputError&) {
            throw;
        } catch (const Error& error) {
            if (ends_run(error)) throw;
            const bool may_fit_alone = error.kind() == ErrorKind::memory && source_.is_sequence() && jobs_ > 1;
            const char* const advice = may_fit_alone ? "; jobs=1 needs the least" : "";
            record_failure(item, {error.kind(), item.name + ": " + error.what() + advice, error.cause()});
        } catch (const std::bad_alloc&) {
            record_failure(item, {ErrorKind::memory, item.name + ": the host is out of memory"});
        }
        return false;
    }

    void finish(PendingFrame& frame, Worker& worker) {
        constexpr int most_failed_writes = 10;
        if (!frame.result) return;
        const WorkItem& item = frame.item;
        const FrameResult& result = *frame.result;
        try {
            if (!blaming_input(item, [&] { frame.throw_if_failed(); })) return;
            const std::vector<std::string> outputs = frame.finish(worker);
            statistics_.finish({item.index, outputs, result.picture, result.coded_bytes,
                                result.uses_device ? worker.context().name : "", result.psnr, result.cap});
        } catch (const Error& error) {
            if (ends_run(error)) throw;
            if (error.kind() == ErrorKind::file && destination_.joins_frames()) throw;
            record_failure(item, error);
            // A full disk would fail every frame of a film.
            if (error.kind() != ErrorKind::file || ++failed_writes_ < most_failed_writes) return;
            throw Error(ErrorKind::file,
                        "stopped, since " + std::to_string(most_failed_writes) + " files could not be written",
                        error.cause());
        }
        for (const std::string& warning : result.input_warnings) statistics_.warn(item.name, warning);
        for (const std::string& warning : result.output_warnings) statistics_.warn(item.output, warning);
    }

    void record_failure(const WorkItem& item, const Error& error) {
        statistics_.fail({item.input, item.output, error});
    }

    Destination destination_;
    const FileOptions& options_;
    const Conversion& conversion_;
    int jobs_;
    std::stop_source stop_;
    CallbackQueue callbacks_;
    RunStatistics statistics_;
    FrameSource source_;
    SidecarFinder sidecars_;
    DeviceContexts contexts_;
    OutputWriter writer_;
    /// The workers that have not ended. Only the calling thread touches it.
    std::size_t running_ = 0;
    std::atomic<std::uint64_t> taken_frames_ = 0;
    std::atomic<bool> has_failed_ = false;
    std::atomic<int> failed_writes_ = 0;
};

}  // namespace

FileReport run_engine(const RunNames& names, const Destination& destination, const FileOptions& options,
                      const Conversion& conversion) {
    if (options.jobs && (*options.jobs < 1 || *options.jobs > 256))
        throw UsageError("jobs must be from 1 to 256, not " + std::to_string(*options.jobs));
    if (options.start_number > std::uint64_t{1} << 53) throw UsageError("start_number must be 2^53 at most");
    if (!options.devices.empty() && !options.device.empty())
        throw UsageError("give either opened devices or a device's name, not both");
    throw_if_stopped(options.stop);
    std::stop_source stop;
    const std::stop_callback pass_on(options.stop, [&] { stop.request_stop(); });
    return Engine(names, destination, options, conversion, stop).run();
}

}  // namespace pelwave::detail::files
