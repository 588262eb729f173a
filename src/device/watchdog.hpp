#pragma once

#include <cstdint>

#include <pelwave/device.hpp>

namespace pelwave::detail {

/// What work costs, in clock cycles of one lane. These are rounded up from the stages' times on an H100.
namespace cycles {
/// A sample of a wavelet level, of HT, or of a simple pixel kernel.
constexpr std::uint64_t of_sample = 128;
/// The largest code-block, shared among a team's lanes.
constexpr std::uint64_t of_block = 4096 * of_sample;
/// The same by a single work-item, beside which 31 lanes idle.
constexpr std::uint64_t of_solo_block = 32 * of_block;
/// Every MQ pass of a team's 32 blocks.
constexpr std::uint64_t of_mq_team = 32 * (32 * of_block);
}  // namespace cycles

/// A system resets a GPU whose kernel keeps the display waiting, some after 640 ms. So launches are cut to about a
/// tenth of a second, which on a large GPU is more work than any picture has.
class Watchdog {
public:
    Watchdog(const DeviceInfo& info, const LoweredLimits& lowered);

    /// For work-groups of so many items that cost so many cycles each; SIZE_MAX if there is no bound.
    [[nodiscard]] std::size_t groups_per_launch(std::uint64_t group_cycles, std::size_t group_items) const;

private:
    /// 0 without a watchdog.
    std::uint64_t lanes_;
    std::size_t most_groups_;
};

}  // namespace pelwave::detail
