#pragma once

#include <future>

#include <pelwave/stream.hpp>

#include "codec/scheduler/scheduler.hpp"
#include "device/device_state.hpp"
#include "support/fail.hpp"

// What Decoder, Encoder and Transcoder share between their calls and a Scheduler.
namespace pelwave::detail {

inline Scheduler scheduler_for(Engine& engine, DeviceState& device, int frames_in_flight) {
    if (frames_in_flight < 1 || frames_in_flight > 64) {
        fail(ErrorKind::argument, "frames in flight must be 1 to 64, not {}", frames_in_flight);
    }
    // A few groups fill a CPU's driver, and more would only crowd its caches. On the host each core can have one.
    const int for_cpu = device.is_host() ? static_cast<int>(device.info().limits.compute_units) : 4;
    const int depth = device.info().kind == DeviceKind::cpu ? std::min(frames_in_flight, for_cpu) : frames_in_flight;
    return {engine, static_cast<std::size_t>(depth), device.working_set()};
}

/// Submits a task of the kind `Own`. The future gets what `take(task)` returns or throws.
template <typename Own, typename Take, typename... Arguments>
auto submit_task(Scheduler& scheduler, Take take, Arguments&&... arguments) {
    using Result = std::invoke_result_t<Take, Own&>;
    struct Submitted final : Own {
        using Own::Own;

        void complete() override {
            try {
                if constexpr (std::is_void_v<Result>) {
                    (*take_result)(*this);
                    promise.set_value();
                } else {
                    promise.set_value((*take_result)(*this));
                }
            } catch (...) {
                promise.set_exception(std::current_exception());
            }
        }

        std::optional<Take> take_result;
        std::promise<Result> promise;
    };
    auto task = std::make_unique<Submitted>(std::forward<Arguments>(arguments)...);
    task->take_result.emplace(std::move(take));
    std::future<Result> future = task->promise.get_future();
    scheduler.submit(std::move(task));
    return future;
}

/// Counts the finished requests of a batch for its caller.
class BatchProgress {
public:
    BatchProgress(const Control& control, std::size_t count) : control_(control), count_(count) {}

    void add(std::size_t finished) {
        if (!control_.on_progress || finished == 0) return;
        const std::lock_guard lock(mutex_);
        control_.on_progress(static_cast<double>(finished_ += finished) / static_cast<double>(count_));
    }

    [[nodiscard]] const std::stop_token& stop() const { return control_.stop; }

private:
    const Control& control_;
    std::size_t count_;
    std::mutex mutex_;
    std::size_t finished_ = 0;
};

/// Runs `count` tasks. `make(index)` returns each as a unique pointer, and `take(index, task)` takes its result and
/// returns how many requests that finishes. Both are called on several threads.
template <typename Make, typename Take>
void run_tasks(Scheduler& scheduler, std::size_t count, BatchProgress& progress, Make make, Take take) {
    if (count == 0) return;
    std::size_t first_size = 1;
    if (count > 1) {
        const auto sample = make(0);
        Task* const task = sample.get();
        task->guard([&] { sample->estimate(); });
        first_size = Scheduler::group_size({&task, 1});
    }
    scheduler.run_batch(count, first_size, [&](std::size_t first, std::size_t size) {
        std::vector<decltype(make(0))> owned;
        std::vector<Task*> tasks;
        for (std::size_t index = first; index < first + size; ++index) {
            tasks.emplace_back(owned.emplace_back(make(index)).get())->batch_stop = progress.stop();
        }
        scheduler.run(tasks);
        const std::size_t next_size = Scheduler::group_size(tasks);
        std::size_t finished = 0;
        for (std::size_t index = 0; index < size; ++index) finished += take(first + index, *owned[index]);
        progress.add(finished);
        return next_size;
    });
}

/// A task of the kind `Own` for each request.
template <typename Own, typename Context, typename Request>
auto run_requests(Scheduler& scheduler, Context& context, std::span<const Request> requests, const Control& control) {
    std::vector<decltype(std::declval<Own&>().take_result())> results(requests.size());
    BatchProgress progress(control, requests.size());
    run_tasks(
        scheduler, requests.size(), progress,
        [&](std::size_t index) { return std::make_unique<Own>(context, requests[index]); },
        [&](std::size_t index, Own& task) {
            results[index] = task.take_result();
            return 1;
        });
    return results;
}

/// For the batch calls that throw: the error of the first picture that has one.
class FirstFailure {
public:
    /// Returns whether the task succeeded.
    bool note(std::size_t index, const Task& task) {
        if (!task.has_failed()) return true;
        const std::lock_guard lock(mutex_);
        if (index < index_) {
            index_ = index;
            thrown_ = task.outcome.thrown;
        }
        return false;
    }

    void throw_if_any() const {
        try {
            if (thrown_) std::rethrow_exception(thrown_);
        } catch (const Error& error) {
            fail(error.kind(), "picture {} of the batch: {}", index_, error.what());
        }
    }

private:
    std::mutex mutex_;
    std::size_t index_ = SIZE_MAX;
    std::exception_ptr thrown_;
};

/// Keeps a sink's exception in its task, so that the tasks that share a transfer go on.
class GuardedSink final : public Sink {
public:
    GuardedSink(Task& task, Sink& sink) : task_(task), sink_(sink) {}

    void write(ByteSpan bytes) override {
        task_.guard([&] {
            task_.throw_if_cancelled();
            sink_.write(bytes);
        });
    }

private:
    Task& task_;
    Sink& sink_;
};

}  // namespace pelwave::detail
