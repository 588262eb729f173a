#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <utility>

namespace pelwave::detail {

/// Tells a listener, once, that the builds of a device have taken a second. The build that passes it is still running.
class BuildTimer {
public:
    explicit BuildTimer(std::function<void()> listener) : listener_(std::move(listener)) {}

    /// One at a time.
    void time(const std::function<void()>& build) {
        if (!listener_) return build();
        const auto start = std::chrono::steady_clock::now();
        // In this order, so that a failing build wakes the watcher before it waits for it.
        std::future<void> watcher;
        std::promise<void> done;
        watcher = std::async([this, is_done = done.get_future(), patience = patience_] {
            if (is_done.wait_for(patience) == std::future_status::timeout) std::exchange(listener_, nullptr)();
        });
        build();
        done.set_value();
        watcher.get();
        patience_ -= std::chrono::steady_clock::now() - start;
    }

private:
    std::function<void()> listener_;
    std::chrono::steady_clock::duration patience_ = std::chrono::seconds(1);
};

}  // namespace pelwave::detail
