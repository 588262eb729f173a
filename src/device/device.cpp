#include <pelwave/device.hpp>

#include <algorithm>
#include <cstdlib>

#include "device/device_choice.hpp"
#include "device/device_state.hpp"
#include "device/discovery.hpp"
#include "device/host/host_device.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

std::shared_ptr<DeviceState> open_device(const DeviceInfo& info, const DeviceOptions& options) {
    if (!info.problem.empty()) fail(ErrorKind::device, "{} cannot be used: {}", info.name, info.problem);
    cl_device_id id = info.id;
    OwnedContext context(create("open the device", clCreateContext, nullptr, 1, &id, nullptr, nullptr));
    OwnedQueue queue(create("make a queue", clCreateCommandQueue, context.get(), id, 0));
    return std::make_shared<DeviceState>(std::move(context), std::move(queue), options);
}

}  // namespace

std::string wanted_device(std::string_view name) {
    if (const char* const variable = std::getenv("PELWAVE_DEVICE"); name.empty() && variable != nullptr)
        name = variable;
    return std::string(name.empty() ? "auto" : name);
}

Device Device::best(const DeviceOptions& options) {
    return select(wanted_device(), options);
}

Device Device::host(const DeviceOptions& options) {
    if (const std::string problem = host_info().problem; !problem.empty())
        fail(ErrorKind::device, "there is no host device: {}", problem);
    return Device(std::make_shared<DeviceState>(nullptr, nullptr, options));
}

DeviceInfo Device::host_info() {
    return describe_host();
}

Device Device::best_of_opencl(const DeviceOptions& options) {
    const std::vector<DeviceInfo> all = list();
    const std::vector<std::size_t> ranked = ranked_devices(all);
    std::string failures;
    for (auto index = ranked.begin();; ++index) {
        std::shared_ptr<DeviceState> state;
        try {
            state = open_device(all[*index], options);
        } catch (const Error& error) {
            failures += fmt::format("{}{}: {}", failures.empty() ? "" : "; ", all[*index].name, error.what());
            if (error.kind() == ErrorKind::argument && index == ranked.begin()) throw;
            if (index + 1 == ranked.end()) throw Error(error.kind(), failures);
            continue;
        }
        if (!failures.empty() && options.on_warning)
            options.on_warning(fmt::format("working on {} in place of {}", all[*index].name, failures));
        return Device(std::move(state));
    }
}

Device Device::select(std::string_view index_or_name, const DeviceOptions& options) {
    if (names_device(index_or_name, "host")) return host(options);
    if (names_device(index_or_name, "auto")) {
        const bool has_usable_opencl =
            !opencl::is_inherited() &&
            std::ranges::any_of(offered_devices(), [](const DeviceInfo& info) { return info.problem.empty(); });
        if (has_usable_opencl || !host_info().problem.empty()) return best_of_opencl(options);
        if (options.on_warning && !opencl::is_inherited()) {
            for (const DeviceInfo& info : offered_devices())
                options.on_warning(fmt::format("working on the host in place of {}: {}", info.name, info.problem));
        }
        return host(options);
    }
    const std::vector<DeviceInfo> all = list();
    return Device(open_device(all[find_device(all, index_or_name)], options));
}

Device Device::adopt(cl_context context, cl_command_queue queue, const DeviceOptions& options) {
    if (context == nullptr || queue == nullptr) fail(ErrorKind::argument, "adopt needs a context and a queue");
    if (query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT) != context) {
        fail(ErrorKind::argument, "the queue belongs to another context");
    }
    const auto properties = query<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
    if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
        fail(ErrorKind::argument, "the queue runs out of order; adopt needs an in-order one");
    }
    check(clRetainContext(context), "retain the context");
    OwnedContext retained(context);
    check(clRetainCommandQueue(queue), "retain the queue");
    return Device(std::make_shared<DeviceState>(std::move(retained), OwnedQueue(queue), options));
}

const DeviceInfo& Device::info() const {
    return state_->info();
}

bool Device::is_host() const {
    return state_->is_host();
}

Teamwork Device::teamwork() const {
    return state_->teamwork();
}

cl_context Device::context() const {
    return state_->context();
}

cl_command_queue Device::queue() const {
    return state_->queue().get();
}

MemoryUse Device::memory_use() const {
    return state_->memory_use();
}

PinnedMemory Device::allocate_pinned(std::size_t bytes) const {
    return state_->allocate_pinned(bytes);
}

void Device::finish() const {
    state_->queue().finish();
}

}  // namespace pelwave
