#include "codec/scheduler/scheduler.hpp"

#include <utility>

#include <pelwave/parallel.hpp>

namespace pelwave::detail {

/// Guarded by the scheduler's mutex.
struct Scheduler::Batch {
    const std::size_t count;
    std::size_t part_size;
    const RunPart& run_part;
    std::size_t next = 0;
    std::size_t helpers = 0;
    std::exception_ptr error = nullptr;
    std::condition_variable helpers_left{};

    [[nodiscard]] bool has_work() const { return next < count && !error; }

    void run_next_part(std::unique_lock<std::mutex>& lock, Scheduler& scheduler) {
        const std::size_t first = next;
        const std::size_t size = std::min(part_size, count - first);
        next += size;
        if (has_work()) scheduler.call_worker();
        lock.unlock();
        try {
            const std::size_t wanted = run_part(first, size);
            lock.lock();
            // Parts of a steady size find their plans again.
            if (wanted >= 2 * part_size || 2 * wanted <= part_size) part_size = wanted;
        } catch (...) {
            lock.lock();
            if (!error) error = std::current_exception();
        }
    }
};

Scheduler::Scheduler(Engine& engine, std::size_t depth, std::uint64_t budget)
    : dispatcher_(engine, depth, budget),
      depth_(depth),
      // Those beyond the depth load and deliver while the slots are busy.
      most_workers_(std::clamp(host_threads(), depth, 2 * depth)) {}

Scheduler::~Scheduler() {
    {
        const std::lock_guard lock(mutex_);
        is_stopping_ = true;
    }
    work_arrived_.notify_all();
    for (std::thread& worker : workers_) worker.join();
}

std::size_t Scheduler::group_size(Tasks tasks) {
    double weight = 0;
    double count = 0;
    for (const Task* task : tasks) {
        weight += task->has_failed() ? 0 : task->demand.weight;
        count += task->has_failed() ? 0 : 1;
    }
    return weight > 0 ? static_cast<std::size_t>(std::max(count / weight + 1e-6, 1.0)) : 1;
}

void Scheduler::load(Tasks tasks, bool is_alone) {
    const auto load_one = [&](std::size_t index) {
        Task& task = *tasks[index];
        task.guard([&] {
            task.throw_if_cancelled();
            task.load(tasks.size() > 1 ? Arrival::together : is_alone ? Arrival::alone : Arrival::single);
        });
    };
    if (2 * running_threads_ <= host_threads()) return parallel_for(tasks.size(), load_one);
    for (std::size_t index = 0; index < tasks.size(); ++index) load_one(index);
}

void Scheduler::run(Tasks tasks) {
    const std::unique_ptr<Scheduler, void (*)(Scheduler*)> leave(this,
                                                                 [](Scheduler* self) { --self->running_threads_; });
    load(tasks, running_threads_++ == 0);

    std::vector<Task*> left;
    for (Task* task : tasks) {
        if (task->has_failed() || !task->needs_slot) continue;
        task->is_streamed ? dispatcher_.run_streamed(*task) : left.push_back(task);
    }
    while (!left.empty()) {
        std::vector<Task*> group;
        double weight = 0;
        std::erase_if(left, [&](Task* task) {
            const bool joins =
                group.empty() || (weight + task->demand.weight <= 1 + 1e-6 && group[0]->can_share_launches(*task));
            if (joins) group.push_back(task);
            weight += joins ? task->demand.weight : 0;
            return joins;
        });
        dispatcher_.run(group);
    }
    for (Task* task : tasks) task->guard([&] { task->report_progress(1); });
}

void Scheduler::submit(std::unique_ptr<Task> task) {
    std::unique_lock lock(mutex_);
    queue_shrank_.wait(lock, [&] { return submitted_.size() < depth_ * recent_group_size_; });
    call_worker();
    submitted_.push_back(std::move(task));
}

void Scheduler::run_batch(std::size_t count, std::size_t part_size, const RunPart& run_part) {
    Batch batch{count, part_size, run_part};
    std::unique_lock lock(mutex_);
    batches_.push_back(&batch);
    while (batch.has_work()) batch.run_next_part(lock, *this);
    std::erase(batches_, &batch);
    batch.helpers_left.wait(lock, [&] { return batch.helpers == 0; });
    if (batch.error) std::rethrow_exception(batch.error);
}

/// One at a time: a worker that finds more work than it takes calls the next.
void Scheduler::call_worker() {
    if (is_worker_called_) return;
    if (idle_workers_ > 0) {
        work_arrived_.notify_one();
    } else if (workers_.size() < most_workers_ && !is_stopping_) {
        try {
            workers_.emplace_back([this] { serve(); });
        } catch (const std::system_error&) {
            if (workers_.empty() && batches_.empty()) throw;
            return;
        }
    } else {
        return;
    }
    is_worker_called_ = true;
}

void Scheduler::serve() {
    std::unique_lock lock(mutex_);
    for (is_worker_called_ = false;;) {
        if (!submitted_.empty()) {
            run_submitted(lock);
        } else if (const auto found = std::ranges::find_if(batches_, &Batch::has_work); found != batches_.end()) {
            Batch& batch = **found;
            ++batch.helpers;
            batch.run_next_part(lock, *this);
            if (--batch.helpers == 0) batch.helpers_left.notify_one();
        } else if (is_stopping_) {
            return;
        } else {
            ++idle_workers_;
            work_arrived_.wait(lock);
            --idle_workers_;
            is_worker_called_ = false;
        }
    }
}

void Scheduler::run_submitted(std::unique_lock<std::mutex>& lock) {
    const std::size_t count =
        submitted_.size() >= recent_group_size_ ? recent_group_size_ : usual_count(submitted_.size());
    std::vector<std::unique_ptr<Task>> owned(count);
    std::vector<Task*> tasks;
    for (std::unique_ptr<Task>& task : owned) {
        task = std::move(submitted_.front());
        submitted_.pop_front();
        tasks.push_back(task.get());
    }
    if (!submitted_.empty()) call_worker();
    lock.unlock();
    queue_shrank_.notify_all();

    try {
        run(tasks);
    } catch (...) {
        for (Task* task : tasks) task->fail_with_current_exception();
    }
    const std::size_t size = group_size(tasks);
    for (Task* task : tasks) task->complete();
    owned.clear();

    lock.lock();
    if (size > std::exchange(recent_group_size_, size)) queue_shrank_.notify_all();
}

}  // namespace pelwave::detail
