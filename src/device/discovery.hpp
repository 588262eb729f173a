#pragma once

#include <string_view>
#include <vector>

#include <pelwave/device.hpp>

namespace pelwave::detail {

/// Of every platform that answers. A device that does not keeps its index, with a problem.
std::vector<DeviceInfo> offered_devices();

/// Whether a driver is installed, with or without devices.
bool has_platform(std::string_view name);

DeviceInfo describe(cl_device_id device);

/// Rusticl's CPU device. It leaves a work-item's loops after 65,535 turns in all, and reports nothing.
bool is_llvmpipe(const DeviceInfo& info);

/// Refuses `work`, whose loops may be that long, on such a device.
void require_long_loops(const DeviceInfo& info, std::string_view work);

}  // namespace pelwave::detail
