#pragma once

#include <string_view>
#include <vector>

#include <pelwave/device.hpp>

namespace pelwave::detail {

/// Never empty: it throws, saying what to install, instead.
std::vector<cl_device_id> all_devices();

DeviceInfo describe(cl_device_id device);

/// Whether a kernel can demand that its 32 work-items be one sub-group, and shuffle within it.
bool has_sub_groups_of_32(cl_device_id device, const DeviceInfo& info);

/// Rusticl's CPU device. It leaves a work-item's loops after 65,535 turns in all, and reports nothing.
bool is_llvmpipe(const DeviceInfo& info);

/// Refuses `work`, whose loops may be that long, on such a device.
void require_long_loops(const DeviceInfo& info, std::string_view work);

/// These return an index into `devices`.
std::size_t best_device(const std::vector<DeviceInfo>& devices);
std::size_t find_device(const std::vector<DeviceInfo>& devices, std::string_view index_or_name);

}  // namespace pelwave::detail
