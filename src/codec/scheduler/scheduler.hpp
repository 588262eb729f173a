#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "codec/scheduler/dispatcher.hpp"

namespace pelwave::detail {

/// The one way to a device for blocking calls, futures and batches:
///
///     load (host) -> wait in line -> a slot runs the group -> deliver (host)
///
/// Each task stays with one thread, which loads and delivers it; only the middle is shared. A blocking call brings its
/// own thread. Futures and batches get workers, which start when they are first needed.
class Scheduler {
public:
    Scheduler(Engine& engine, std::size_t depth, std::uint64_t budget);
    Scheduler(const Scheduler&) = delete;
    Scheduler& operator=(const Scheduler&) = delete;
    /// Finishes the submitted tasks.
    ~Scheduler();

    /// On this thread. Failures end up in the tasks.
    void run(Tasks tasks);
    void run(Task& task) {
        Task* const only = &task;
        run({&only, 1});
    }

    /// Waits while a few groups' worth of tasks are queued.
    void submit(std::unique_ptr<Task> task);

    /// Makes the tasks from `first` on, calls `run`, and takes their results. Returns how many to give it next time.
    using RunPart = std::function<std::size_t(std::size_t first, std::size_t count)>;

    /// Cuts a batch into parts of `part_size`, and runs them on this thread and the workers. Making the tasks there
    /// keeps the serial work small. Any exception ends the batch.
    void run_batch(std::size_t count, std::size_t part_size, const RunPart& run_part);

    /// See `Dispatcher`.
    Buffer allocate_beside_groups(const std::function<Buffer()>& allocate) {
        return dispatcher_.allocate_beside_groups(allocate);
    }

    /// How many tasks like these make a group.
    static std::size_t group_size(Tasks tasks);

private:
    struct Batch;

    void load(Tasks tasks, bool is_alone);
    void serve();
    void run_submitted(std::unique_lock<std::mutex>& lock);
    /// Under the mutex.
    void call_worker();

    Dispatcher dispatcher_;
    const std::size_t depth_;
    const std::size_t most_workers_;
    /// The threads inside `run`.
    std::atomic<std::size_t> running_threads_ = 0;

    std::mutex mutex_;
    std::condition_variable work_arrived_;
    std::condition_variable queue_shrank_;
    std::deque<std::unique_ptr<Task>> submitted_;
    std::vector<Batch*> batches_;
    /// Of the submitted tasks that ran last.
    std::size_t recent_group_size_ = 1;
    std::vector<std::thread> workers_;
    std::size_t idle_workers_ = 0;
    bool is_worker_called_ = false;
    bool is_stopping_ = false;
};

}  // namespace pelwave::detail
