#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <utility>
#include <vector>

#include <pelwave/files.hpp>

namespace pelwave::detail::files {

/// Carries calls from the workers to the calling thread, so that the caller's callbacks need no locks.
class CallbackQueue {
public:
    void post(std::function<void()> call) {
        const std::lock_guard lock(mutex_);
        calls_.push_back(std::move(call));
        posted_.notify_one();
    }

    /// Returns once a call is posted, at the deadline, or on a stop request.
    void wait_until(std::chrono::steady_clock::time_point deadline, const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        posted_.wait_until(lock, stop, deadline, [&] { return !calls_.empty(); });
    }

    /// In the order of their posting.
    void run_posted() {
        std::unique_lock lock(mutex_);
        const std::vector<std::function<void()>> calls = std::exchange(calls_, {});
        lock.unlock();
        for (const auto& call : calls) call();
    }

private:
    std::mutex mutex_;
    std::condition_variable_any posted_;
    std::vector<std::function<void()>> calls_;
};

}  // namespace pelwave::detail::files
