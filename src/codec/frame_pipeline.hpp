#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

/// Keeps frames in flight. A Slot has a queue and buffers of its own and does one frame at a time from start to end,
/// so transfers, kernels and host work of different frames overlap. Slots and threads are made when first needed,
/// and a slot that only a passing crowd needed is let go.
template <typename Slot>
class FramePipeline {
public:
    FramePipeline(int depth, std::function<std::unique_ptr<Slot>()> make_slot)
        : depth_(static_cast<std::size_t>(depth)), make_slot_(std::move(make_slot)) {
        if (depth < 1 || depth > 64) fail(ErrorKind::argument, "frames in flight must be 1 to 64, not {}", depth);
    }
    FramePipeline(const FramePipeline&) = delete;
    FramePipeline& operator=(const FramePipeline&) = delete;

    ~FramePipeline() {
        {
            const std::lock_guard lock(mutex_);
            stopping_ = true;
        }
        work_arrived_.notify_all();
        for (std::thread& thread : threads_) thread.join();
    }

    /// Calls `work(slot)` on this thread.
    template <typename Work>
    auto run(Work&& work) {
        std::unique_ptr<Slot> slot = take_slot();
        const std::unique_ptr<Slot, std::function<void(Slot*)>> lease(
            slot.release(), [this](Slot* used) { give_back(std::unique_ptr<Slot>(used)); });
        try {
            return work(*lease);
        } catch (...) {
            // The caller may free its memory once it hears of the error.
            lease->queue().drain();
            throw;
        }
    }

    /// Calls `work(slot)` on one of the pipeline's threads. Waits while as many frames are queued as are in flight.
    template <typename Work>
    auto submit(Work work) {
        // The task takes the work out of the future's shared state, so that a kept future does not keep its frame.
        return start([this, work = std::move(work)]() mutable {
            Work taken = std::move(work);
            return run(taken);
        });
    }

    /// Calls `work(slot, first, count)` for each group of so many items, on this thread and the pipeline's.
    /// Throws the error of the first group that has one.
    template <typename Work>
    void run_groups(std::size_t items, std::size_t group_size, Work&& work) {
        std::vector<std::exception_ptr> errors(divide_up(items, group_size));
        const auto run_group = [&](std::size_t group) {
            const std::size_t first = group * group_size;
            run([&](Slot& slot) { work(slot, first, std::min(group_size, items - first)); });
        };
        std::atomic<std::size_t> next = 0;
        std::atomic<bool> has_failed = false;
        const auto take_groups = [&] {
            for (std::size_t group = 0; !has_failed && (group = next++) < errors.size();) {
                try {
                    run_group(group);
                } catch (...) {
                    errors[group] = std::current_exception();
                    has_failed = true;
                }
            }
        };
        std::vector<std::future<void>> helpers;
        while (helpers.size() + 1 < std::min(depth_, errors.size())) helpers.push_back(start(take_groups));
        take_groups();
        for (const std::future<void>& helper : helpers) helper.wait();

        // What lacked memory beside the other groups may fit alone.
        for (std::size_t group = 0; group < errors.size(); ++group) {
            if (group < next && !errors[group]) continue;
            try {
                if (errors[group]) std::rethrow_exception(errors[group]);
            } catch (const Error& error) {
                if (error.kind() != ErrorKind::memory || helpers.empty()) throw;
                const std::lock_guard lock(mutex_);
                idle_.clear();
            }
            run_group(group);
        }
    }

private:
    /// So many that making a slot again is rare.
    static constexpr std::uint64_t most_idle_frames = 256;

    struct IdleSlot {
        std::unique_ptr<Slot> slot;
        std::uint64_t since_frame;
    };

    template <typename Call>
    auto start(Call call) {
        std::packaged_task<std::invoke_result_t<Call&>()> task(std::move(call));
        auto future = task.get_future();
        std::unique_lock lock(mutex_);
        room_freed_.wait(lock, [&] { return waiting_.size() < depth_; });
        if (threads_.size() < depth_) threads_.emplace_back([this] { serve(); });
        waiting_.emplace_back(std::move(task));
        work_arrived_.notify_one();
        return future;
    }

    std::unique_ptr<Slot> take_slot() {
        std::unique_lock lock(mutex_);
        if (idle_.empty()) {
            lock.unlock();
            return make_slot_();
        }
        std::unique_ptr<Slot> slot = std::move(idle_.back().slot);
        idle_.pop_back();
        return slot;
    }

    void give_back(std::unique_ptr<Slot> slot) {
        // It outlives the lock, since freeing takes time.
        std::unique_ptr<Slot> stale;
        const std::lock_guard lock(mutex_);
        idle_.push_back({std::move(slot), ++frames_});
        if (frames_ - idle_.front().since_frame <= most_idle_frames) return;
        stale = std::move(idle_.front().slot);
        idle_.pop_front();
    }

    void serve() {
        for (;;) {
            std::unique_lock lock(mutex_);
            work_arrived_.wait(lock, [&] { return stopping_ || !waiting_.empty(); });
            if (waiting_.empty()) return;
            std::packaged_task<void()> task = std::move(waiting_.front());
            waiting_.pop_front();
            lock.unlock();
            room_freed_.notify_one();
            task();
        }
    }

    std::size_t depth_;
    std::function<std::unique_ptr<Slot>()> make_slot_;
    std::mutex mutex_;
    std::condition_variable work_arrived_;
    std::condition_variable room_freed_;
    std::deque<IdleSlot> idle_;
    std::uint64_t frames_ = 0;
    std::deque<std::packaged_task<void()>> waiting_;
    std::vector<std::thread> threads_;
    bool stopping_ = false;
};

}  // namespace pelwave::detail
