#include "codec/scheduler/dispatcher.hpp"

#include <bit>
#include <utility>

namespace pelwave::detail {

namespace {

/// A lighter group costs the driver more time than the device, so such groups are launched one after the other.
constexpr double least_large_weight = 0.33;

/// A smaller loan is not worth the wait for the device that comes before it.
constexpr std::uint64_t least_loan_bytes = 10 << 20;
/// More would only hold memory while their kernels wait for each other.
constexpr int most_borrowers = 5;

/// A slot that has been idle for so many groups is freed.
constexpr std::uint64_t most_idle_groups = 256;
/// A group of other pictures than the last counts for so many, since an idle slot's plans and memory do not suit it.
constexpr std::uint64_t groups_per_change = 16;

bool is_current_error(ErrorKind kind) {
    try {
        throw;
    } catch (const Error& error) {
        return error.kind() == kind;
    } catch (...) {
        return false;
    }
}

}  // namespace

std::size_t usual_count(std::size_t count) {
    const std::size_t power = std::bit_floor(count);
    return power + (count & power / 2);
}

class Dispatcher::RunningGroup final : public Group {
public:
    RunningGroup(Dispatcher& dispatcher, std::vector<Ticket*> members, bool is_small, std::uint64_t loan_bytes = 0)
        : tickets(std::move(members)), dispatcher_(dispatcher), holds_launch_(is_small), loan_bytes_(loan_bytes) {
        borrows = loan_bytes > 0;
    }

    void begin_loan() override {
        if (holds_loan_) return;
        std::unique_lock lock(dispatcher_.mutex_);
        if (!dispatcher_.can_lend(loan_bytes_)) {
            end_launch();
            dispatcher_.wake_next();
        }
        dispatcher_.loan_ended_.wait(lock, [&] { return dispatcher_.can_lend(loan_bytes_); });
        holds_loan_ = true;
        ++dispatcher_.borrowers_;
        dispatcher_.lent_bytes_ += loan_bytes_;
        if (dispatcher_.can_lend(loan_bytes_)) dispatcher_.loan_ended_.notify_one();
    }

    void end_loan() override {
        if (!std::exchange(holds_loan_, false)) return;
        const std::lock_guard lock(dispatcher_.mutex_);
        --dispatcher_.borrowers_;
        dispatcher_.lent_bytes_ -= loan_bytes_;
        dispatcher_.loan_ended_.notify_one();
        dispatcher_.wake_next();
    }

    void commands_are_queued() override {
        if (!holds_launch_) return;
        const std::lock_guard lock(dispatcher_.mutex_);
        end_launch();
        dispatcher_.wake_next();
    }

    /// Under the mutex.
    void end_launch() {
        if (std::exchange(holds_launch_, false)) dispatcher_.is_small_group_launching_ = false;
    }

    /// Returns whether the task gets a second try.
    bool note_short_of_memory(Task* task) const {
        for (Ticket* ticket : tickets) {
            if (ticket->is_exclusive || std::ranges::count(ticket->tasks, task) == 0) continue;
            ticket->short_of_memory.push_back(task);
            return true;
        }
        return false;
    }

    const std::vector<Ticket*> tickets;

private:
    Dispatcher& dispatcher_;
    bool holds_launch_;
    const std::uint64_t loan_bytes_;
    bool holds_loan_ = false;
};

void Dispatcher::run(Tasks tasks) {
    Ticket ticket{tasks};
    run_ticket(ticket);
    for (Task* const& task : ticket.short_of_memory) {
        Ticket again{.tasks = {&task, 1}, .is_exclusive = true};
        run_ticket(again);
    }
}

void Dispatcher::run_ticket(Ticket& ticket) {
    for (const Task* task : ticket.tasks) ticket.demand += task->demand;
    std::unique_lock lock(mutex_);
    waiting_.push_back(&ticket);
    // The first in line may now have a large group, which need not wait.
    if (waiting_.size() > 1) wake_next();
    ticket.changed.wait(lock,
                        [&] { return ticket.is_done || (!waiting_.empty() && waiting_[0] == &ticket && can_start()); });
    if (!ticket.is_done) lead(lock);
    if (lock.owns_lock()) lock.unlock();

    std::vector<Task*> finished;
    std::ranges::copy_if(ticket.tasks, std::back_inserter(finished),
                         [&](Task* task) { return std::ranges::count(ticket.short_of_memory, task) == 0; });
    deliver(finished);

    lock.lock();
    --admitted_tickets_;
    admitted_bytes_ -= ticket.demand.device_bytes;
    if (ticket.is_exclusive) is_exclusive_running_ = false;
    wake_next();
}

std::vector<Dispatcher::Ticket*> Dispatcher::next_group() const {
    Ticket* const first = waiting_[0];
    std::vector<Ticket*> group{first};
    std::size_t usual_size = 1;
    double weight = first->demand.weight;
    std::size_t count = first->tasks.size();
    for (auto next = waiting_.begin() + 1; next != waiting_.end() && !first->is_exclusive; ++next) {
        Ticket* const ticket = *next;
        if (ticket->is_exclusive || weight + ticket->demand.weight > 1) break;
        if (!first->tasks[0]->can_share_launches(*ticket->tasks[0])) continue;
        weight += ticket->demand.weight;
        count += ticket->tasks.size();
        group.push_back(ticket);
        if (usual_count(count) == count) usual_size = group.size();
    }
    group.resize(usual_size);
    return group;
}

bool Dispatcher::can_start() const {
    if (waiting_.empty() || running_groups_ >= depth_ || is_exclusive_running_) return false;
    if (admitted_tickets_ == 0) return true;
    if (waiting_[0]->is_exclusive) return false;
    const Demand demand = demand_of(next_group());
    // Later groups may wait for their loans, but must not crowd out those that the device needs.
    const std::uint64_t for_loans = std::max(lent_bytes_, demand.loan.bytes * demand.loan.borrowers);
    return admitted_bytes_ + demand.device_bytes + for_loans <= budget_ &&
           (demand.weight >= least_large_weight || !is_small_group_launching_);
}

bool Dispatcher::can_lend(std::uint64_t bytes) const {
    std::uint64_t held = admitted_bytes_ + lent_bytes_;
    for (const IdleSlot& idle : idle_) held += idle.bytes;
    return borrowers_ == 0 || (borrowers_ < most_borrowers && held + bytes <= budget_);
}

Demand Dispatcher::demand_of(const std::vector<Ticket*>& tickets) {
    Demand all{0, 0};
    for (const Ticket* ticket : tickets) all += ticket->demand;
    return all;
}

void Dispatcher::wake_next() const {
    if (can_start()) waiting_[0]->changed.notify_one();
}

void Dispatcher::lead(std::unique_lock<std::mutex>& lock) {
    std::vector<Ticket*> tickets = next_group();
    std::erase_if(waiting_, [&](Ticket* ticket) { return std::ranges::count(tickets, ticket) > 0; });
    const bool is_alone = admitted_tickets_ == 0 && waiting_.empty();
    const Demand demand = demand_of(tickets);
    const bool borrows = !is_alone && demand.loan.bytes >= least_loan_bytes;
    for (Ticket* ticket : tickets) {
        if (!borrows) ticket->demand.device_bytes += ticket->demand.loan.bytes;
        admitted_bytes_ += ticket->demand.device_bytes;
    }
    admitted_tickets_ += tickets.size();
    ++running_groups_;
    const double picture_weight = tickets[0]->tasks[0]->demand.weight;
    if (picture_weight != std::exchange(last_picture_weight_, picture_weight)) finished_groups_ += groups_per_change;
    is_exclusive_running_ = tickets[0]->is_exclusive;
    const bool is_small = demand.weight < least_large_weight;
    is_small_group_launching_ |= is_small;
    std::deque<IdleSlot> freed;
    if (is_exclusive_running_) freed.swap(idle_);
    std::unique_ptr<Slot> slot = take_idle_slot();
    RunningGroup group(*this, std::move(tickets), is_small, borrows ? demand.loan.bytes : 0);
    group.is_alone = is_alone;
    group.is_short_of_memory = depth_ * demand.device_bytes + most_borrowers * demand.loan.bytes > budget_;
    group.threads = group.tickets.size();
    wake_next();
    lock.unlock();

    freed.clear();
    std::vector<Task*> tasks;
    for (const Ticket* ticket : group.tickets) {
        for (Task* task : ticket->tasks) {
            task->guard([&] {
                task->throw_if_cancelled();
                if (!slot) slot = engine_.make_slot();
                tasks.push_back(task);
            });
        }
    }
    if (!tasks.empty()) run_in_halves(*slot, group, tasks);
    group.end_loan();

    lock.lock();
    group.end_launch();
    --running_groups_;
    const std::unique_ptr<Slot> stale =
        give_back(std::move(slot), demand.device_bytes + (borrows ? 0 : demand.loan.bytes));
    wake_next();
    for (Ticket* ticket : group.tickets) {
        ticket->is_done = true;
        ticket->changed.notify_one();
    }
    lock.unlock();
}

/// Halves need less memory, and close in on a task that is at fault.
void Dispatcher::run_in_halves(Slot& slot, RunningGroup& group, Tasks tasks) {
    try {
        group.tasks = tasks;
        return slot.run(group);
    } catch (...) {
        slot.reset();
        group.commands_are_queued();
        if (tasks.size() == 1 && is_current_error(ErrorKind::memory) && group.note_short_of_memory(tasks[0])) return;
        if (tasks.size() == 1 || is_current_error(ErrorKind::device)) {
            for (Task* task : tasks) task->fail_with_current_exception();
            return;
        }
    }
    run_in_halves(slot, group, tasks.first(tasks.size() / 2));
    run_in_halves(slot, group, tasks.subspan(tasks.size() / 2));
}

void Dispatcher::deliver(Tasks tasks) {
    std::vector<Task*> good;
    std::ranges::remove_copy_if(tasks, std::back_inserter(good), &Task::has_failed);
    try {
        if (!good.empty()) engine_.deliver(good);
    } catch (...) {
        for (Task* task : good) task->fail_with_current_exception();
    }
}

void Dispatcher::run_streamed(Task& task) {
    std::unique_lock lock(mutex_);
    std::unique_ptr<Slot> slot = take_idle_slot();
    RunningGroup group(*this, {}, false);
    group.is_alone = admitted_tickets_ == 0;
    lock.unlock();

    Task* const only = &task;
    task.guard([&] {
        if (!slot) slot = engine_.make_slot();
        run_in_halves(*slot, group, {&only, 1});
    });
    deliver({&only, 1});

    lock.lock();
    const std::unique_ptr<Slot> stale = give_back(std::move(slot), 0);
    lock.unlock();
}

Buffer Dispatcher::allocate_beside_groups(const std::function<Buffer()>& allocate) {
    try {
        return allocate();
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::memory) throw;
    }
    Ticket ticket{.tasks = {}, .is_exclusive = true};
    std::unique_lock lock(mutex_);
    waiting_.push_back(&ticket);
    ticket.changed.wait(lock, [&] { return waiting_[0] == &ticket && can_start(); });
    waiting_.pop_front();
    // The next group cannot start before the lock is let go.
    wake_next();
    idle_.clear();
    return allocate();
}

std::unique_ptr<Slot> Dispatcher::take_idle_slot() {
    if (idle_.empty()) return nullptr;
    std::unique_ptr<Slot> slot = std::move(idle_.back().slot);
    idle_.pop_back();
    return slot;
}

std::unique_ptr<Slot> Dispatcher::give_back(std::unique_ptr<Slot> slot, std::uint64_t bytes) {
    if (!slot) return nullptr;
    idle_.push_back({std::move(slot), ++finished_groups_, bytes});
    if (finished_groups_ - idle_.front().since_group <= most_idle_groups) return nullptr;
    std::unique_ptr<Slot> stale = std::move(idle_.front().slot);
    idle_.pop_front();
    return stale;
}

}  // namespace pelwave::detail
