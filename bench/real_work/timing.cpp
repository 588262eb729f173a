#include "timing.hpp"

#include <algorithm>
#include <atomic>
#include <barrier>
#include <future>
#include <numeric>

namespace real_work {

namespace {

/// Warming up takes at least one call, and this share of a measurement's time.
constexpr double warm_up_share = 1.0 / 3;

void on_threads(std::size_t threads, const std::function<void(std::size_t)>& work) {
    std::vector<std::future<void>> running;
    running.reserve(threads);
    for (std::size_t thread = 0; thread < threads; ++thread)
        running.push_back(std::async(std::launch::async, work, thread));
    for (std::future<void>& thread : running) thread.get();
}

/// Gives the number of rounds.
template <typename Call>
std::size_t repeat_for(double seconds, const Stopwatch& watch, const Call& call) {
    std::size_t rounds = 0;
    do {
        call(rounds++);
    } while (watch.seconds() < seconds);
    return rounds;
}

/// Gives the number of rounds. The first may build kernels and allocate, so the time starts after it.
template <typename Call>
std::size_t warm_up(double seconds, const Call& call) {
    const Stopwatch first;
    call(0);
    std::size_t rounds = 1;
    // Calls that outlast a whole measurement are too dear to repeat.
    const double limit = first.seconds() > seconds ? 0 : seconds * warm_up_share;
    for (const Stopwatch watch; watch.seconds() < limit;) call(rounds++);
    return rounds;
}

}  // namespace

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values.at((values.size() - 1) / 2);
}

void for_each_index(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    on_threads(std::min(thread_count, count), [&](std::size_t thread) {
        for (std::size_t index = next++; index < count; index = next++) work(thread, index);
    });
}

std::vector<double> time_calls(double seconds, const std::function<void()>& call) {
    // The first call may build kernels, so it does not count towards warming up.
    call();
    repeat_for(seconds * warm_up_share, Stopwatch(), [&](std::size_t) { call(); });
    std::vector<double> times;
    repeat_for(seconds, Stopwatch(), [&](std::size_t) {
        const Stopwatch watch;
        call();
        times.push_back(watch.seconds());
    });
    return times;
}

double call_rate(double seconds, const std::function<void()>& call) {
    const std::vector<double> times = time_calls(seconds, call);
    return static_cast<double>(times.size()) / std::accumulate(times.begin(), times.end(), 0.0);
}

double threads_rate(std::size_t threads, double seconds, const std::function<void(std::size_t, std::size_t)>& call) {
    Stopwatch watch;
    std::barrier all_warm(static_cast<std::ptrdiff_t>(threads), [&]() noexcept { watch = Stopwatch(); });
    std::atomic<std::size_t> calls = 0;
    on_threads(threads, [&](std::size_t thread) {
        std::size_t done = 0;
        try {
            done = warm_up(seconds, [&](std::size_t round) { call(thread, round); });
        } catch (...) {
            all_warm.arrive_and_drop();
            throw;
        }
        all_warm.arrive_and_wait();
        calls += repeat_for(seconds, watch, [&](std::size_t round) { call(thread, done + round); });
    });
    return static_cast<double>(calls) / watch.seconds();
}

}  // namespace real_work
