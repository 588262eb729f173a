#include "device/queue.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

namespace pelwave::detail {

namespace {

/// OpenCL's read and write calls differ only in name and constness.
template <typename Linear, typename Rectangular, typename Pointer>
cl_int transfer(Linear linear, Rectangular rectangular, cl_command_queue queue, const Buffer& buffer, Pointer host,
                const Rows& rows, cl_event* event) {
    cl_mem memory = buffer->memory.get();
    if (rows.contiguous()) {
        return linear(queue, memory, CL_FALSE, rows.device_offset, rows.row_bytes * rows.count, host, 0, nullptr,
                      event);
    }
    const std::array<std::size_t, 3> device_origin{rows.device_offset % rows.device_pitch,
                                                   rows.device_offset / rows.device_pitch, 0};
    const std::array<std::size_t, 3> host_origin{};
    const std::array<std::size_t, 3> region{rows.row_bytes, rows.count, 1};
    return rectangular(queue, memory, CL_FALSE, device_origin.data(), host_origin.data(), region.data(),
                       rows.device_pitch, 0, rows.host_pitch, 0, host, 0, nullptr, event);
}

double seconds_of(cl_event event) {
    const auto nanoseconds = query<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END) -
                             query<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
    return 1e-9 * static_cast<double>(nanoseconds);
}

}  // namespace

void KernelArgument::set(cl_kernel kernel, cl_uint index) const {
    check(memory_ != nullptr ? clSetKernelArg(kernel, index, sizeof(cl_mem), &memory_)
                             : clSetKernelArg(kernel, index, size_, value_),
          "set a kernel's argument");
}

template <typename Enqueue>
void Queue::enqueue(std::string_view stage, Enqueue&& command) {
    cl_event event = nullptr;
    const cl_int status = command(timed_ ? &event : nullptr);
    if (status != CL_SUCCESS) check(status, fmt::format("start the stage '{}'", stage));
    if (timed_) records_.push_back({stage, OwnedEvent(event), 0});
}

cl_kernel Queue::instance_of(const KernelName& kernel) {
    OwnedKernel& instance = kernels_[kernel];
    if (!instance) {
        instance.reset(create("make a kernel", clCreateKernel, kernel.program, std::string(kernel.name).c_str()));
    }
    return instance.get();
}

std::uint64_t Queue::local_bytes(const KernelName& kernel) {
    const std::lock_guard lock(launch_mutex_);
    auto* const device = query<cl_device_id>(clGetCommandQueueInfo, get(), CL_QUEUE_DEVICE);
    return query<cl_ulong>(clGetKernelWorkGroupInfo, instance_of(kernel), device, CL_KERNEL_LOCAL_MEM_SIZE);
}

void Queue::launch(std::string_view stage, const KernelName& kernel, Launch size,
                   std::span<const KernelArgument> arguments) {
    if (size.groups.pixels() == 0) return;
    const std::lock_guard lock(launch_mutex_);
    cl_kernel instance = instance_of(kernel);
    cl_uint index = 0;
    for (const KernelArgument& argument : arguments) argument.set(instance, index++);
    const std::array group{size.group_size.width, size.group_size.height, size.group_size.depth};
    const std::array items{size.groups.width * group[0], size.groups.height * group[1], size.groups.depth * group[2]};
    enqueue(stage, [&](cl_event* event) {
        const auto launch_after = [&](cl_event earlier, cl_event* own) {
            return clEnqueueNDRangeKernel(get(), instance, 3, nullptr, items.data(), group.data(),
                                          earlier != nullptr ? 1 : 0, earlier != nullptr ? &earlier : nullptr, own);
        };
        if (order_ == nullptr) return launch_after(nullptr, event);
        const std::lock_guard order_lock(order_->mutex);
        OwnedEvent& last = order_->last_launches[{kernel.program, std::string(kernel.name)}];
        cl_event own = nullptr;
        if (const cl_int status = launch_after(last.get(), &own); status != CL_SUCCESS) return status;
        last.reset(own);
        if (event != nullptr) clRetainEvent(*event = own);
        return clFlush(get());
    });
}

void Queue::zero(std::string_view stage, const Buffer& target, std::size_t bytes) {
    const cl_uint word = 0;
    enqueue(stage, [&](cl_event* event) {
        return clEnqueueFillBuffer(get(), target->memory.get(), &word, sizeof word, 0, bytes, 0, nullptr, event);
    });
}

void Queue::copy(std::string_view stage, const Buffer& source, const Buffer& target, std::size_t bytes) {
    if (bytes == 0) return;
    enqueue(stage, [&](cl_event* event) {
        return clEnqueueCopyBuffer(get(), source->memory.get(), target->memory.get(), 0, 0, bytes, 0, nullptr, event);
    });
}

void Queue::write(std::string_view stage, const void* source, const Buffer& target, const Rows& rows) {
    if (rows.row_bytes == 0 || rows.count == 0) return;
    enqueue(stage, [&](cl_event* event) {
        return transfer(clEnqueueWriteBuffer, clEnqueueWriteBufferRect, get(), target, source, rows, event);
    });
}

void Queue::read(std::string_view stage, const Buffer& source, void* target, const Rows& rows) {
    if (rows.row_bytes == 0 || rows.count == 0) return;
    enqueue(stage, [&](cl_event* event) {
        return transfer(clEnqueueReadBuffer, clEnqueueReadBufferRect, get(), source, target, rows, event);
    });
}

OwnedEvent Queue::mark() {
    cl_event event = nullptr;
    check(clEnqueueMarkerWithWaitList(get(), 0, nullptr, &event), "mark a queue");
    OwnedEvent owned(event);
    flush();
    return owned;
}

void Queue::wait_for(const OwnedEvent& event) {
    cl_event awaited = event.get();
    check(clEnqueueBarrierWithWaitList(get(), 1, &awaited, nullptr), "make a queue wait");
}

void Queue::flush() {
    check(clFlush(get()), "start the queued work");
}

void Queue::finish() {
    check(clFinish(get()), "finish the queued work");
}

std::vector<StageTime> Queue::take_times() {
    std::vector<StageTime> times;
    for (const Record& record : std::exchange(records_, {})) {
        auto found =
            std::find_if(times.begin(), times.end(), [&](const auto& time) { return time.name == record.stage; });
        if (found == times.end()) found = times.insert(found, {std::string(record.stage), 0});
        found->seconds += record.event ? seconds_of(record.event.get()) : record.host_seconds;
    }
    return times;
}

std::vector<StageTime> profile_stages(Queue& queue, const std::function<void()>& work) {
    const auto timed_run = [&] {
        queue.finish_after(work);
        return queue.take_times();
    };
    std::vector<StageTime> medians = timed_run();
    std::array<std::vector<StageTime>, 5> runs;
    std::generate(runs.begin(), runs.end(), timed_run);
    for (std::size_t stage = 0; stage < medians.size(); ++stage) {
        std::array<double, runs.size()> seconds{};
        std::transform(runs.begin(), runs.end(), seconds.begin(),
                       [&](const auto& run) { return run.at(stage).seconds; });
        std::sort(seconds.begin(), seconds.end());
        medians[stage].seconds = seconds[seconds.size() / 2];
    }
    return medians;
}

}  // namespace pelwave::detail
