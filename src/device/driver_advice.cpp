#include "device/driver_advice.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include <fmt/core.h>

#include "device/discovery.hpp"

namespace pelwave::detail {

namespace {

std::filesystem::path pocl_cache_folder() {
    if (const char* folder = std::getenv("POCL_CACHE_DIR")) return folder;
    if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache != '\0')
        return std::filesystem::path(cache) / "pocl/kcache";
    const char* home = std::getenv("HOME");
    return home != nullptr ? std::string(home) + "/.cache/pocl/kcache" : "/tmp/pocl/kcache";
}

/// What keeps files from being made in a folder, which need not exist yet.
std::error_code obstacle_to_writing(std::filesystem::path folder) {
    while (faccessat(AT_FDCWD, (folder / ".").c_str(), W_OK | X_OK, AT_EACCESS) != 0) {
        if (errno != ENOENT || !folder.has_relative_path()) return {errno, std::generic_category()};
        folder = folder.parent_path();
    }
    return {};
}

}  // namespace

std::optional<std::string> pocl_cache_advice() {
    const std::filesystem::path folder = pocl_cache_folder();
    const std::error_code obstacle = obstacle_to_writing(folder);
    if (!obstacle) return std::nullopt;
    return fmt::format("PoCL cannot write its cache, {} ({}); set POCL_CACHE_DIR or HOME to a writable folder",
                       folder.string(), obstacle.message());
}

std::string no_device_advice() {
    if (const auto advice = Device::hidden_gpu_advice()) return *advice;
    if (!has_platform(pocl_platform)) {
        return "install your GPU maker's OpenCL driver, or PoCL to work on the CPU "
               "(Debian and Ubuntu: apt install pocl-opencl-icd)";
    }
    return pocl_cache_advice().value_or("PoCL is installed but offers no device; POCL_DEBUG=err makes it say why");
}

}  // namespace pelwave::detail

namespace pelwave {

std::optional<std::string> Device::hidden_gpu_advice() {
    std::error_code ignored;
    if (!std::filesystem::exists("/dev/nvidiactl", ignored)) return std::nullopt;
    const auto is_nvidia = [](const DeviceInfo& info) { return info.vendor.starts_with("NVIDIA"); };
    if (std::ranges::any_of(detail::offered_devices(), is_nvidia)) return std::nullopt;
    return "NVIDIA's driver is here but OpenCL does not list it: write the line libnvidia-opencl.so.1 to "
           "/etc/OpenCL/vendors/nvidia.icd, or to nvidia.icd in a folder that OCL_ICD_VENDORS names";
}

}  // namespace pelwave
