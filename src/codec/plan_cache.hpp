#pragma once

#include <algorithm>
#include <list>
#include <memory>

namespace pelwave::detail {

/// A slot's plans for one kind of picture, which differ in the size of their group.
template <typename Plan>
class PlanCache {
public:
    /// The plan that `fits`, or else what `make` returns. Before that, plans go unless they are `akin` to the new one.
    template <typename Fits, typename Akin, typename Make>
    Plan& find_or_make(Fits fits, Akin akin, Make make) {
        constexpr std::size_t most_plans = 16;
        const auto found = std::ranges::find_if(plans_, [&](const auto& plan) { return fits(*plan); });
        if (found != plans_.end()) {
            plans_.splice(plans_.begin(), plans_, found);
        } else {
            plans_.remove_if([&](const auto& plan) { return !akin(*plan); });
            if (plans_.size() == most_plans) plans_.pop_back();
            plans_.push_front(make());
        }
        return *plans_.front();
    }

    void clear() { plans_.clear(); }

private:
    /// The last used first.
    std::list<std::unique_ptr<Plan>> plans_;
};

}  // namespace pelwave::detail
