#pragma once

#include <cstdint>

#include <pelwave/device.hpp>

// What makers' extensions tell of the hardware behind a device.
namespace pelwave::detail {

/// Whether a kernel can demand that its 32 work-items be one sub-group, and shuffle within it.
bool has_sub_groups_of_32(const DeviceInfo& info);

/// About how many work-items a GPU advances in one clock cycle. Makers' compute units differ sixteenfold in this.
std::uint64_t lanes_of(const DeviceInfo& info);

/// Whether the system may end a kernel that keeps the display waiting.
bool may_have_watchdog(const DeviceInfo& info);

/// Whether two drivers offer the same processor. If they do not tell where a card sits, its maker decides.
bool is_same_hardware(const DeviceInfo& a, const DeviceInfo& b);

}  // namespace pelwave::detail
