#include "device/watchdog.hpp"

#include <algorithm>

#include "device/card.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

Watchdog::Watchdog(const DeviceInfo& info, const LoweredLimits& lowered)
    : lanes_(may_have_watchdog(info) ? lanes_of(info) : 0), most_groups_(lowered.groups_per_launch.value_or(SIZE_MAX)) {
    if (most_groups_ == 0) fail(ErrorKind::argument, "a launch cannot have 0 work-groups");
}

std::size_t Watchdog::groups_per_launch(std::uint64_t group_cycles, std::size_t group_items) const {
    if (group_cycles == 0) return SIZE_MAX;
    if (lanes_ == 0) return most_groups_;
    constexpr std::uint64_t cycles_of_launch = std::uint64_t{1} << 27;
    // Fewer groups than the GPU holds at once would be done no sooner.
    constexpr std::uint64_t items_per_lane = 16;
    const std::uint64_t resident = items_per_lane * lanes_ / std::max<std::size_t>(group_items, 32);
    return std::clamp<std::uint64_t>(std::max(lanes_ * cycles_of_launch / group_cycles, resident), 1, most_groups_);
}

}  // namespace pelwave::detail
