#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>
#include <shared_mutex>

namespace pelwave::detail {

/// The last few values that were costly to make, for any threads.
template <typename Value>
class Recent {
public:
    explicit Recent(std::size_t capacity) : capacity_(capacity) {}

    /// The value that `fits`, or else the shared pointer that `make` returns. Threads may make equal ones at once, and
    /// then all get the first.
    template <typename Fits, typename Make>
    std::shared_ptr<Value> find_or_make(Fits fits, Make make) {
        const auto find = [&]() -> std::shared_ptr<Value> {
            const auto found = std::ranges::find_if(values_, [&](const auto& value) { return fits(*value); });
            return found == values_.end() ? nullptr : *found;
        };
        if (const std::shared_lock lock(mutex_); std::shared_ptr<Value> found = find()) return found;
        std::shared_ptr<Value> made = make();
        // It outlives the lock, since freeing takes time.
        std::shared_ptr<Value> oldest;
        const std::lock_guard lock(mutex_);
        if (std::shared_ptr<Value> found = find()) return found;
        values_.push_front(made);
        if (values_.size() > capacity_) {
            oldest = std::move(values_.back());
            values_.pop_back();
        }
        return made;
    }

private:
    std::size_t capacity_;
    std::shared_mutex mutex_;
    std::deque<std::shared_ptr<Value>> values_;
};

}  // namespace pelwave::detail
