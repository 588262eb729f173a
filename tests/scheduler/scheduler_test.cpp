#include "codec/scheduler/scheduler.hpp"

#include <latch>
#include <random>

#include <gtest/gtest.h>

namespace pelwave::test {
namespace {

using namespace detail;

struct FakeTask : Task {
    void load(Arrival arrival) override {
        was_alone = arrival == Arrival::alone;
        demand = wanted;
        on_load();
    }
    [[nodiscard]] bool can_share_launches(const Task& other) const override {
        return kind == static_cast<const FakeTask&>(other).kind;
    }
    void complete() override { on_complete(*this); }

    Demand wanted{1.0 / 16, 1};
    int kind = 0;
    std::function<void()> on_load = [] {};
    std::function<void()> on_run = [] {};
    std::function<void()> on_loan = [] { std::this_thread::yield(); };
    std::function<void(FakeTask&)> on_complete = [](FakeTask&) {};

    bool was_alone = false;
    std::size_t group_size = 0;
    std::thread::id runner;
    int deliveries = 0;
};

/// Checks every group against the scheduler's limits.
struct FakeEngine : Engine {
    struct FakeSlot : Slot {
        explicit FakeSlot(FakeEngine& owner) : engine(owner) { ++engine.slots; }
        ~FakeSlot() override { --engine.slots; }

        void run(Group& group) override {
            Demand all{0, 0};
            for (const Task* task : group.tasks) {
                EXPECT_TRUE(task->can_share_launches(*group.tasks[0]));
                all += task->demand;
            }
            EXPECT_TRUE(group.tasks.size() == 1 || all.weight < 1.001);
            const bool is_counted = !group.tasks[0]->is_streamed;
            if (!group.borrows) all.device_bytes += all.loan.bytes;
            const std::shared_ptr<void> leave(nullptr, [&](void*) {
                engine.running -= is_counted ? 1 : 0;
                engine.bytes -= is_counted ? all.device_bytes : 0;
            });
            if (is_counted) {
                EXPECT_LE(++engine.running, engine.depth);
                EXPECT_LE(engine.bytes += all.device_bytes, engine.budget);
            }
            group.commands_are_queued();
            for (Task* task : group.tasks) {
                auto& own = static_cast<FakeTask&>(*task);
                own.group_size = group.tasks.size();
                own.runner = std::this_thread::get_id();
                own.on_run();
            }
            if (!group.borrows) return;
            // The dispatcher ends the loan.
            group.begin_loan();
            ++engine.loans;
            EXPECT_LE(engine.bytes += all.loan.bytes, engine.budget);
            static_cast<FakeTask*>(group.tasks[0])->on_loan();
            engine.bytes -= all.loan.bytes;
        }
        void reset() noexcept override {}

        FakeEngine& engine;
    };

    explicit FakeEngine(std::size_t most_groups, std::uint64_t most_bytes = 1000)
        : depth(most_groups), budget(most_bytes) {}

    std::unique_ptr<Slot> make_slot() override { return std::make_unique<FakeSlot>(*this); }
    void deliver(Tasks tasks) override {
        for (Task* task : tasks) ++static_cast<FakeTask*>(task)->deliveries;
    }

    const std::size_t depth;
    const std::uint64_t budget;
    std::atomic<std::size_t> slots = 0;
    std::atomic<std::size_t> running = 0;
    std::atomic<std::uint64_t> bytes = 0;
    std::atomic<int> loans = 0;
    Scheduler scheduler{*this, depth, budget};
};

void run_all(Scheduler& scheduler, std::span<FakeTask> tasks) {
    std::vector<Task*> all;
    for (FakeTask& task : tasks) all.push_back(&task);
    scheduler.run(all);
}

auto throwing(ErrorKind kind) {
    return [kind] { throw Error(kind, "fault"); };
}

TEST(Scheduler, ALoneTaskRunsAtOnceOnItsOwnThread) {
    FakeEngine engine(4);
    FakeTask task;
    engine.scheduler.run(task);
    EXPECT_TRUE(task.was_alone);
    EXPECT_EQ(task.runner, std::this_thread::get_id());
    EXPECT_EQ(task.deliveries, 1);
}

TEST(Scheduler, CallsThatWaitForASlotShareTheNextGroup) {
    FakeEngine engine(1);
    std::vector<FakeTask> tasks(8);
    std::latch loaded(std::ssize(tasks));
    std::vector<std::jthread> callers;
    FakeTask first;
    first.on_run = [&] {
        for (FakeTask& task : tasks) {
            task.on_load = [&] { loaded.count_down(); };
            callers.emplace_back([&] { engine.scheduler.run(task); });
        }
        loaded.wait();
        // They get in line right after loading.
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    };
    engine.scheduler.run(first);
    callers.clear();
    EXPECT_GE(std::ranges::max_element(tasks, {}, &FakeTask::group_size)->group_size, 4U);
    for (const FakeTask& task : tasks) EXPECT_EQ(task.deliveries, 1);
}

TEST(Scheduler, ABadTaskFailsAloneButADeviceFaultFailsItsGroup) {
    FakeEngine engine(2);
    std::vector<FakeTask> tasks(16);
    tasks[3].on_load = throwing(ErrorKind::unsupported);
    tasks[9].on_run = throwing(ErrorKind::corrupt);
    tasks[12].on_run = [] { throw std::range_error("the caller's own"); };
    run_all(engine.scheduler, tasks);
    EXPECT_EQ(tasks[3].outcome.error->kind(), ErrorKind::unsupported);
    EXPECT_EQ(tasks[9].outcome.error->kind(), ErrorKind::corrupt);
    EXPECT_THROW(tasks[12].outcome.throw_if_failed(), std::range_error);
    EXPECT_EQ(std::ranges::count(tasks, 1, &FakeTask::deliveries), 13);

    std::vector<FakeTask> doomed(4);
    doomed[2].on_run = throwing(ErrorKind::device);
    run_all(engine.scheduler, doomed);
    EXPECT_TRUE(std::ranges::all_of(doomed, &Task::has_failed));
}

TEST(Scheduler, ATaskShortOfMemoryTriesOnceMoreWithAllOfIt) {
    FakeEngine engine(2);
    std::latch has_failed_once(1);
    std::latch is_running(1);
    FakeTask other;
    other.on_run = [&] {
        is_running.count_down();
        has_failed_once.wait();
    };
    const std::jthread caller([&] { engine.scheduler.run(other); });
    is_running.wait();
    FakeTask task;
    int tries = 0;
    task.on_run = [&] {
        if (++tries == 1) has_failed_once.count_down();
        if (tries == 1 || engine.running > 1 || engine.slots > 1) throw Error(ErrorKind::memory, "no memory");
    };
    engine.scheduler.run(task);
    EXPECT_EQ(tries, 2);
    EXPECT_EQ(task.deliveries, 1);

    FakeTask hopeless;
    hopeless.on_run = throwing(ErrorKind::memory);
    engine.scheduler.run(hopeless);
    EXPECT_EQ(hopeless.outcome.error->kind(), ErrorKind::memory);
}

TEST(Scheduler, AStopRequestEndsTheTasksThatHaveNotBegun) {
    FakeEngine engine(1);
    std::stop_source stop;
    std::vector<FakeTask> tasks(3);
    std::vector<double> shares;
    for (FakeTask& task : tasks) {
        task.wanted.weight = 1;
        task.control = {stop.get_token(), [&](double share) { shares.push_back(share); }};
    }
    tasks[0].on_run = [&] { stop.request_stop(); };
    run_all(engine.scheduler, tasks);
    EXPECT_EQ(shares, std::vector{1.0});
    EXPECT_FALSE(tasks[0].has_failed());
    EXPECT_EQ(tasks[2].outcome.error->kind(), ErrorKind::cancelled);
    EXPECT_EQ(tasks[2].group_size, 0U);
}

TEST(Scheduler, CallbacksMayUseItAndSlotsThatStayIdleAreFreed) {
    FakeEngine engine(1);
    const std::function<void(int)> run_nested = [&](int count) {
        FakeTask task;
        task.is_streamed = count > 1;
        if (count > 1) task.on_run = [&] { run_nested(count - 1); };
        engine.scheduler.run(task);
        EXPECT_EQ(task.deliveries, 1);
    };
    run_nested(5);
    for (int round = 0; round < 100; ++round) run_nested(2);
    EXPECT_EQ(engine.slots, 5U);
    for (int round = 0; round < 100; ++round) run_nested(2);
    EXPECT_EQ(engine.slots, 2U);
}

TEST(Scheduler, GroupsThatTakeTurnsWithALoanRunTogetherWithinTheBudget) {
    constexpr std::uint64_t megabyte = 1'000'000;
    constexpr int groups = 6;
    // It holds two whole demands. The first group is alone, and so keeps its loan, and five share one more.
    FakeEngine engine(groups, (groups + 2 * 50) * megabyte);
    std::vector<FakeTask> tasks(groups);
    std::latch first_runs(1), all_run(groups);
    std::vector<std::jthread> callers;
    for (FakeTask& task : tasks) {
        task.wanted = {1, megabyte, {50 * megabyte, 1}};
        task.on_run = [&] {
            if (&task == tasks.data()) first_runs.count_down();
            all_run.arrive_and_wait();
        };
        callers.emplace_back([&] { engine.scheduler.run(task); });
        first_runs.wait();
    }
    callers.clear();
    EXPECT_EQ(engine.loans, groups - 1);
    for (const FakeTask& task : tasks) EXPECT_EQ(task.deliveries, 1);
}

TEST(Scheduler, LoansLeaveRoomForWhatIdleSlotsKeep) {
    constexpr std::uint64_t megabyte = 1'000'000;
    // Two loans would fit beside three groups, but not beside the memory of four slots.
    FakeEngine engine(4, 135 * megabyte);
    const auto run_together = [&](int groups, const std::function<void()>& on_loan) {
        std::vector<FakeTask> tasks(groups);
        std::latch first_runs(1), all_run(groups);
        std::vector<std::jthread> callers;
        for (FakeTask& task : tasks) {
            // The first group is alone, and would keep a loan.
            task.wanted = {1, 10 * megabyte, {&task == tasks.data() ? 0 : 50 * megabyte, 1}};
            task.on_run = [&] {
                if (&task == tasks.data()) first_runs.count_down();
                all_run.arrive_and_wait();
            };
            task.on_loan = on_loan;
            callers.emplace_back([&] { engine.scheduler.run(task); });
            first_runs.wait();
        }
        callers.clear();
    };
    run_together(4, [] {});
    std::atomic<int> borrowers = 0;
    run_together(3, [&] {
        EXPECT_EQ(++borrowers, 1);
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        --borrowers;
    });
    EXPECT_EQ(engine.loans, 5);
}

TEST(Scheduler, MemoryBesideTheGroupsIsSoughtAgainOnceTheyHaveFreedTheirs) {
    FakeEngine engine(4);
    FakeTask task;
    std::latch runs(1), has_failed(1);
    task.on_run = [&] {
        runs.count_down();
        has_failed.wait();
    };
    std::jthread caller([&] { engine.scheduler.run(task); });
    runs.wait();
    int tries = 0;
    engine.scheduler.allocate_beside_groups([&] {
        ++tries;
        if (engine.slots == 0) return Buffer();
        if (tries == 1) has_failed.count_down();
        throw Error(ErrorKind::memory, "fault");
    });
    caller.join();
    EXPECT_EQ(tries, 2);
    const auto never_enough = []() -> Buffer { throw Error(ErrorKind::memory, "fault"); };
    EXPECT_THROW(engine.scheduler.allocate_beside_groups(never_enough), Error);
    FakeTask later;
    engine.scheduler.run(later);
    EXPECT_EQ(later.deliveries, 1);
}

TEST(Scheduler, CallsFuturesAndBatchesTogetherKeepToTheDepthAndTheBudget) {
    constexpr int threads = 6;
    constexpr int rounds = 60;
    std::atomic<int> made = 0;
    std::atomic<int> right = 0;
    const auto set_up = [&](FakeTask& task, unsigned choice) {
        ++made;
        task.kind = static_cast<int>(choice % 2);
        task.wanted = choice % 7 == 0 ? Demand{1, 60} : Demand{1.0 / 16, 4};
        const bool is_bad = choice % 23 == 0;
        task.on_run = is_bad ? std::function<void()>(throwing(ErrorKind::corrupt)) : std::this_thread::yield;
        task.on_complete = [&, is_bad](FakeTask& done) {
            right += done.has_failed() == is_bad && done.deliveries == (is_bad ? 0 : 1) ? 1 : 0;
        };
    };
    {
        FakeEngine engine(3, 100);
        const auto run_part = [&](std::size_t first, std::size_t count) {
            std::vector<FakeTask> tasks(count);
            for (FakeTask& task : tasks) set_up(task, static_cast<unsigned>(first++));
            run_all(engine.scheduler, tasks);
            for (FakeTask& task : tasks) task.complete();
            return std::size_t{8};
        };
        std::vector<std::jthread> callers;
        callers.reserve(threads);
        for (unsigned seed = 0; seed < threads; ++seed) {
            callers.emplace_back([&, seed] {
                std::mt19937 random(seed);
                for (int round = 0; round < rounds; ++round) {
                    run_part(random() % 1000, 1);
                    if (round % 10 == 0) engine.scheduler.run_batch(40, 3, run_part);
                    for (int count = 0; count < 5; ++count) {
                        auto task = std::make_unique<FakeTask>();
                        set_up(*task, random());
                        engine.scheduler.submit(std::move(task));
                    }
                }
            });
        }
    }
    EXPECT_EQ(made, threads * (6 * rounds + 4 * rounds));
    EXPECT_EQ(right, made);
}

TEST(Scheduler, AnExceptionEndsABatch) {
    FakeEngine engine(3);
    const auto run_part = [](std::size_t first, std::size_t) -> std::size_t {
        if (first == 5) throw std::range_error("the caller's own");
        return 1;
    };
    EXPECT_THROW(engine.scheduler.run_batch(20, 1, run_part), std::range_error);
}

}  // namespace
}  // namespace pelwave::test
