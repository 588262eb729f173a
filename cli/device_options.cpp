#include "device_options.hpp"

#include <unistd.h>

#include <mutex>

#include <fmt/core.h>

#include "common.hpp"

namespace pelwave::cli {

DeviceOptions device_options(const Settings& settings) {
    DeviceOptions options{.memory_budget = settings.memory};
    options.on_warning = [](const std::string& warning) { warn("the device", warning); };
    if (settings.quiet || isatty(STDERR_FILENO) == 0) return options;
    options.on_slow_build = [] {
        static std::once_flag for_all_devices;
        // The line takes the place of any progress bar.
        std::call_once(for_all_devices, [] {
            fmt::print(stderr,
                       "\r\x1B[Kpelwave: building kernels for this device; later runs take them from the cache\n");
        });
    };
    return options;
}

}  // namespace pelwave::cli
