#include <pelwave/device.hpp>

#include <cstdlib>

#include "device/device_state.hpp"
#include "device/discovery.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

std::shared_ptr<DeviceState> open_device(std::size_t index, const DeviceOptions& options) {
    cl_device_id id = all_devices().at(index);
    OwnedContext context(create("open the device", clCreateContext, nullptr, 1, &id, nullptr, nullptr));
    OwnedQueue queue(create("make a queue", clCreateCommandQueue, context.get(), id, 0));
    return std::make_shared<DeviceState>(std::move(context), std::move(queue), options);
}

}  // namespace

Device Device::best(const DeviceOptions& options) {
    if (const char* wanted = std::getenv("PELWAVE_DEVICE"); wanted != nullptr && *wanted != '\0') {
        return select(wanted, options);
    }
    return Device(open_device(best_device(list()), options));
}

Device Device::select(std::string_view index_or_name, const DeviceOptions& options) {
    return Device(open_device(find_device(list(), index_or_name), options));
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
