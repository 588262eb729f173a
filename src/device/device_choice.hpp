#pragma once

#include <string_view>
#include <vector>

#include <pelwave/device.hpp>

// These return indices into `devices`.
namespace pelwave::detail {

/// Whether a device's name is a word such as "host", in any case.
bool names_device(std::string_view typed, std::string_view word);

/// The usable devices, the best first. Never empty: it throws, naming each device's problem, instead.
std::vector<std::size_t> ranked_devices(const std::vector<DeviceInfo>& devices);

/// An index may name a device that has a problem; a name does so only if no usable device has it.
std::size_t find_device(const std::vector<DeviceInfo>& devices, std::string_view index_or_name);

}  // namespace pelwave::detail
