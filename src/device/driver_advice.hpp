#pragma once

#include <optional>
#include <string>
#include <string_view>

// Why a driver that is installed may not work, and the way out.
namespace pelwave::detail {

constexpr std::string_view pocl_platform = "Portable Computing Language";

/// If PoCL cannot write the folder that it builds kernels in. It then offers no device, or builds nothing.
std::optional<std::string> pocl_cache_advice();

/// For a machine without a usable device.
std::string no_device_advice();

}  // namespace pelwave::detail
