#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include <pelwave/device.hpp>

// How much of the host's memory a device that shares it may take.
namespace pelwave::detail {

/// The lowest memory limit of the process's control groups (v1 or v2) and their parents. `root` holds proc and sys.
std::optional<std::uint64_t> cgroup_memory_limit(const std::filesystem::path& root = "/");

/// What RLIMIT_AS and RLIMIT_DATA leave the process now, if either is set.
std::optional<std::uint64_t> address_space_left();

/// All of a card's own memory, or a share of the host's.
std::uint64_t default_budget(const DeviceInfo& info);

}  // namespace pelwave::detail
