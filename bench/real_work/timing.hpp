#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <type_traits>
#include <vector>

namespace real_work {

/// The targets are stated for this many threads, whatever the machine has.
constexpr std::size_t thread_count = 16;

class Stopwatch {
public:
    [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

/// Of an even count, the lower of the middle two.
double median(std::vector<double> values);

/// Calls `work(thread, index)` for each index, on `thread_count` threads. Rethrows a failure once all have ended.
void for_each_index(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work);

/// The time of each call that starts within `seconds`, and of at least one, after warming up.
std::vector<double> time_calls(double seconds, const std::function<void()>& call);

/// Calls a second, of the same.
double call_rate(double seconds, const std::function<void()>& call);

/// Calls a second when each thread repeats `call(thread, round)`, after warming up.
double threads_rate(std::size_t threads, double seconds, const std::function<void(std::size_t, std::size_t)>& call);

/// The item of a round, among `count` that the threads share out so that no two touch the same.
constexpr std::size_t item_of(std::size_t thread, std::size_t round, std::size_t count) {
    return thread + round % (count / thread_count) * thread_count;
}

/// Items a second when one thread goes round `count` of them with up to `window` futures open. The window fills and
/// drains within the timing. `submit(index)` gives a future, and `take(index, future)` waits for it.
template <typename Submit, typename Take>
double submit_rate(std::size_t count, std::size_t window, double seconds, const Submit& submit, const Take& take) {
    std::deque<std::invoke_result_t<Submit, std::size_t>> open;
    std::size_t submitted = 0;
    const auto take_oldest = [&] {
        take((submitted - open.size()) % count, open.front());
        open.pop_front();
    };
    const Stopwatch watch;
    while (submitted < window || watch.seconds() < seconds) {
        if (open.size() == window) take_oldest();
        open.push_back(submit(submitted % count));
        ++submitted;
    }
    while (!open.empty()) take_oldest();
    return static_cast<double>(submitted) / watch.seconds();
}

}  // namespace real_work
