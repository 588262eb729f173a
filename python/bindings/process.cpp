#include "process.hpp"

#include <pthread.h>

#include <atomic>
#include <mutex>
#include <vector>

#include "values.hpp"

namespace pelwave::python {

namespace {

std::atomic<int> forks = 0;

struct DeviceWarnings {
    std::mutex mutex;
    std::vector<std::string> lines;
};

/// Never destroyed, since work may outlast the exit handlers.
DeviceWarnings& device_warnings() {
    static auto& warnings = *new DeviceWarnings;
    return warnings;
}

}  // namespace

int fork_depth() {
    [[maybe_unused]] static const int watch = pthread_atfork(nullptr, nullptr, [] { ++forks; });
    return forks;
}

void refuse_inherited_driver() {
    throw ForkError(
        "this process was forked after OpenCL had started, which no driver survives; name no device, or start workers "
        "with spawn, as in "
        "multiprocessing.get_context('spawn')");
}

void keep_device_warning(const std::string& warning) {
    const std::lock_guard lock(device_warnings().mutex);
    device_warnings().lines.push_back(warning);
}

void issue_device_warnings() {
    std::unique_lock lock(device_warnings().mutex);
    const std::vector<std::string> lines = std::exchange(device_warnings().lines, {});
    lock.unlock();
    if (!lines.empty()) call_python(nb::module_::import_("pelwave.errors").attr("warn"), nb::make_tuple(texts(lines)));
}

}  // namespace pelwave::python
