#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <future>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include <pelwave/parallel.hpp>

// The work writes plain integers, so that TSan sees whether a loop orders them before its caller's reads.
namespace pelwave::test {
namespace {

/// How often a loop visits each index. The work yields, so that other threads join in.
std::vector<int> parallel_visits(std::size_t count) {
    std::vector<int> visits(count);
    parallel_for(count, [&](std::size_t index) {
        ++visits.at(index);
        if (index % 64 == 0) std::this_thread::yield();
    });
    return visits;
}

TEST(SchedulerParallelFor, VisitsEachIndexOnce) {
    for (const std::size_t count : {0, 1, 2, 3, 17, 1000}) {
        EXPECT_EQ(parallel_visits(count), std::vector<int>(count, 1));
    }
}

TEST(SchedulerParallelFor, WorksOnEveryCoreAtOnce) {
    std::mutex mutex;
    std::condition_variable arrival;
    std::size_t arrived = 0;
    std::vector<int> met_all(host_threads());
    ASSERT_FALSE(met_all.empty());
    parallel_for(met_all.size(), [&](std::size_t index) {
        std::unique_lock lock(mutex);
        ++arrived;
        arrival.notify_all();
        const bool met = arrival.wait_for(lock, std::chrono::seconds(60), [&] { return arrived == met_all.size(); });
        lock.unlock();
        met_all[index] = met ? 1 : 0;
    });
    EXPECT_EQ(met_all, std::vector<int>(met_all.size(), 1));
}

TEST(SchedulerParallelFor, MayBeNested) {
    std::vector<std::vector<int>> visits(25);
    parallel_for(5, [&](std::size_t outer) {
        parallel_for(5, [&](std::size_t inner) { visits[5 * outer + inner] = parallel_visits(20); });
    });
    EXPECT_EQ(visits, std::vector(25, std::vector<int>(20, 1)));
}

TEST(SchedulerParallelFor, ConcurrentCallersKeepTheirOwnWorkAndErrors) {
    const auto call_often = [](int caller) {
        for (std::size_t round = 0; round < 20; ++round) {
            EXPECT_EQ(parallel_visits(round + 2), std::vector<int>(round + 2, 1));
            try {
                parallel_for(8, [&](std::size_t) { throw std::runtime_error(std::to_string(caller)); });
                ADD_FAILURE() << "no error";
            } catch (const std::runtime_error& error) {
                EXPECT_EQ(error.what(), std::to_string(caller));
            }
        }
    };
    std::vector<std::future<void>> callers(6);
    int next = 0;
    std::ranges::generate(callers, [&] { return std::async(std::launch::async, call_often, next++); });
    for (std::future<void>& caller : callers) caller.get();
}

TEST(SchedulerParallelFor, AnExceptionStopsNewWorkAndWaitsForTheRest) {
    constexpr std::size_t count = 100000;
    std::atomic<std::size_t> begun = 0;
    std::atomic<std::size_t> ended = 0;
    const auto work = [&](std::size_t index) {
        if (index == 3) throw std::out_of_range("three");
        ++begun;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        ++ended;
    };
    EXPECT_THROW(parallel_for(count, work), std::out_of_range);
    EXPECT_EQ(ended, begun);
    EXPECT_LT(begun, count - 1);
    EXPECT_EQ(parallel_visits(100), std::vector<int>(100, 1));
}

TEST(SchedulerParallelFor, AnExceptionLeavesNestedLoopsOfAnyLength) {
    for (const std::size_t count : {1, 4}) {
        const auto inner = [&](std::size_t) { parallel_for(count, [](std::size_t) { throw std::domain_error(""); }); };
        EXPECT_THROW(parallel_for(count, inner), std::domain_error);
    }
}

}  // namespace
}  // namespace pelwave::test
