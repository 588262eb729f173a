#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <vector>

#include "codec/scheduler/task.hpp"
#include "device/memory_pool.hpp"

namespace pelwave::detail {

/// The largest count up to this one of 1, 2, 3, 4, 6, 8, 12, 16, 24 and so on. Groups that form by chance take such
/// sizes, so that their plans are found in a cache.
std::size_t usual_count(std::size_t count);

/// Gives a free slot everything that is waiting, up to a group's size. It has no thread and no timer: the thread whose
/// tasks are first in line runs the group, and those of the others sleep.
class Dispatcher {
public:
    /// At most `depth` groups run at once, and fewer if their estimates pass `budget`.
    Dispatcher(Engine& engine, std::size_t depth, std::uint64_t budget)
        : engine_(engine), depth_(depth), budget_(budget) {}

    /// Takes loaded tasks that can be one group through a slot, and delivers them. Failures end up in the tasks.
    void run(Tasks tasks);

    /// In a slot beyond the depth, since a callback may wait for other work of the same scheduler.
    void run_streamed(Task& task);

    /// For memory that no task accounts for, on a thread that is in no group. If `allocate` finds none, it is called
    /// again once the groups have ended and the slots are freed.
    Buffer allocate_beside_groups(const std::function<Buffer()>& allocate);

private:
    /// The tasks that one thread brought.
    struct Ticket {
        Tasks tasks;
        Demand demand{0, 0};
        /// For a second try, with all the memory.
        bool is_exclusive = false;
        bool is_done = false;
        /// Of its tasks, those that ran out of memory while other groups held some.
        std::vector<Task*> short_of_memory{};
        std::condition_variable changed{};
    };
    class RunningGroup;
    static Demand demand_of(const std::vector<Ticket*>& tickets);

    struct IdleSlot {
        std::unique_ptr<Slot> slot;
        std::uint64_t since_group;
        /// The estimate of its last group, whose scratch memory it keeps.
        std::uint64_t bytes;
    };

    void run_ticket(Ticket& ticket);
    void lead(std::unique_lock<std::mutex>& lock);
    void run_in_halves(Slot& slot, RunningGroup& group, Tasks tasks);
    void deliver(Tasks tasks);

    // These are called under the mutex.
    [[nodiscard]] std::vector<Ticket*> next_group() const;
    [[nodiscard]] bool can_start() const;
    [[nodiscard]] bool can_lend(std::uint64_t bytes) const;
    void wake_next() const;
    std::unique_ptr<Slot> take_idle_slot();
    /// Returns any slot that has been idle for too long, to be freed outside the mutex.
    std::unique_ptr<Slot> give_back(std::unique_ptr<Slot> slot, std::uint64_t bytes);

    Engine& engine_;
    const std::size_t depth_;
    const std::uint64_t budget_;

    std::mutex mutex_;
    std::deque<Ticket*> waiting_;
    std::deque<IdleSlot> idle_;
    /// The clock by which idle slots age.
    std::uint64_t finished_groups_ = 0;
    double last_picture_weight_ = 0;
    std::size_t running_groups_ = 0;
    /// The tickets between the start of their group and the end of their delivery, and their estimates.
    std::size_t admitted_tickets_ = 0;
    std::uint64_t admitted_bytes_ = 0;
    /// The groups that hold their loans now, and the bytes of those.
    int borrowers_ = 0;
    std::uint64_t lent_bytes_ = 0;
    std::condition_variable loan_ended_;
    bool is_exclusive_running_ = false;
    bool is_small_group_launching_ = false;
};

}  // namespace pelwave::detail
