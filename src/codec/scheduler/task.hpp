#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>

#include <pelwave/control.hpp>
#include <pelwave/inspect.hpp>

// What a Scheduler needs to know of decoding, encoding or transcoding.
namespace pelwave::detail {

class DeviceState;

/// Memory that only the short kernels of a group need, such as the indices. Groups take turns with it.
struct Loan {
    std::uint64_t bytes = 0;
    /// So many groups at once keep the device busy.
    int borrowers = 0;

    static Loan of(double bytes, BlockCoder coder) {
        // Part 1's passes take far longer than the kernels that borrow.
        return {static_cast<std::uint64_t>(bytes), coder == BlockCoder::ht ? 3 : 1};
    }
};

/// What a task takes, so that the scheduler can form groups and keep them within the budget.
struct Demand {
    /// Its share of a full group.
    double weight = 1;
    /// An estimate of what it holds all along.
    std::uint64_t device_bytes = 0;
    Loan loan{};

    /// Here `device_bytes` includes the loan.
    static Demand of(double samples, double device_bytes, const DeviceState& device, Loan loan = {});

    Demand& operator+=(const Demand& other);
};

enum class Arrival : std::uint8_t {
    alone,     ///< The scheduler has no other work, so host work may wait to overlap the task's own upload.
    single,    ///< Its thread brought no other task, and has time for work that would hold up a group.
    together,  ///< Its thread brought several.
};

/// One request on its way through a scheduler.
class Task {
public:
    Task() = default;
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    virtual ~Task() = default;

    /// The host's work before any launch: reading and parsing. It sets `demand` and `is_streamed`.
    virtual void load(Arrival arrival) = 0;

    /// For loaded tasks of one scheduler.
    [[nodiscard]] virtual bool can_share_launches(const Task& other) const = 0;

    /// Of a submitted task, once it has succeeded or failed.
    virtual void complete() {}

    [[nodiscard]] bool has_failed() const { return outcome.thrown != nullptr; }
    /// Keeps the exception that is being handled, unless there is an earlier one.
    void fail_with_current_exception();

    void throw_if_cancelled() const;
    /// Passes on only rising shares.
    void report_progress(double share);

    /// Runs `work` unless the task has failed, and makes any exception the task's own.
    template <typename Work>
    void guard(Work&& work) {
        if (has_failed()) return;
        try {
            work();
        } catch (...) {
            fail_with_current_exception();
        }
    }

    Control control;
    std::stop_token batch_stop;
    RequestResult outcome;
    Demand demand;
    /// Whether it calls back for its pixels. It then runs once, alone, on the thread that brought it.
    bool is_streamed = false;
    /// False once `load` has done all its work, through tasks of its own.
    bool needs_slot = true;

private:
    double progress_ = 0;
};

using Tasks = std::span<Task* const>;

/// Tasks that share their launches, as a slot sees them.
class Group {
public:
    virtual ~Group() = default;

    /// Lets the next small group begin. Until then, requests gather for it.
    virtual void commands_are_queued() = 0;

    /// For a group that `borrows`: waits until the memory of its loan is free, and gives it back. Each may be repeated.
    virtual void begin_loan() {}
    virtual void end_loan() {}

    Tasks tasks;
    /// Whether it may hold the memory of its tasks' loans only between those calls.
    bool borrows = false;
    /// Whether the budget holds fewer such groups than may run at once.
    bool is_short_of_memory = false;
    /// Whether the scheduler had no other work when the group began.
    bool is_alone = false;
    /// Those that brought the tasks, and now wait.
    std::size_t threads = 1;
};

/// For a slot that is run by hand.
class LoneGroup final : public Group {
public:
    explicit LoneGroup(Task& task) : only_(&task) {
        tasks = {&only_, 1};
        is_alone = true;
    }
    void commands_are_queued() override {}

private:
    Task* only_;
};

/// A queue with its plans and scratch memory. It does one group at a time.
class Slot {
public:
    virtual ~Slot() = default;

    /// Returns when the device is done. If it throws, it may be given the same tasks again in smaller groups.
    virtual void run(Group& group) = 0;

    /// After an error: waits for the queue, and frees the plans and the memory.
    virtual void reset() noexcept = 0;
};

class Engine {
public:
    virtual ~Engine() = default;

    virtual std::unique_ptr<Slot> make_slot() = 0;

    /// The host's work after the device's, with the slot free again: staging to memory and writing to sinks.
    /// An exception fails all of the tasks.
    virtual void deliver(Tasks tasks) = 0;
};

}  // namespace pelwave::detail
