#include "device/queue.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "device/host/host_commands.hpp"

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

Extent halved_to_fit(Extent group, std::size_t most_items) {
    while (group.pixels() > std::max<std::size_t>(most_items, 1)) {
        (group.depth > 1 ? group.depth : group.height > 1 ? group.height : group.width) /= 2;
    }
    return group;
}

double seconds_of(cl_event event) {
    const auto nanoseconds = query<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END) -
                             query<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
    return 1e-9 * static_cast<double>(nanoseconds);
}

}  // namespace

void KernelArgument::set(cl_kernel kernel, cl_uint index) const {
    cl_mem memory = buffer_ != nullptr ? buffer_->memory.get() : nullptr;
    check(memory != nullptr ? clSetKernelArg(kernel, index, sizeof(cl_mem), &memory)
                            : clSetKernelArg(kernel, index, size_, value_),
          "set a kernel's argument");
}

const void* KernelArgument::address() const {
    static const void* const null_buffer = nullptr;
    if (buffer_ != nullptr) return &buffer_->mapped;
    return value_ != nullptr ? value_ : &null_buffer;
}

void Queue::check_repeatable(cl_int status, std::string_view action) {
    // Drivers that commit late say CL_OUT_OF_RESOURCES, as others do for a fault. A fault breaks the queue for good.
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
        (status == CL_OUT_OF_RESOURCES && clFinish(get()) == CL_SUCCESS)) {
        family_.ran_out_of_memory = true;
        fail_for_lack_of_memory(status, action);
    }
    check(status, action);
}

template <typename Enqueue>
void Queue::enqueue(std::string_view stage, Enqueue&& command) {
    note_work();
    cl_event event = nullptr;
    const cl_int status = command(timed_ ? &event : nullptr);
    if (status != CL_SUCCESS) check_repeatable(status, fmt::format("start the stage '{}'", stage));
    if (timed_) records_.push_back({stage, OwnedEvent(event), 0});
}

const Queue::Instance& Queue::instance_of(const KernelName& kernel) {
    if (const auto found = kernels_.find(kernel); found != kernels_.end()) return found->second;
    OwnedKernel made(
        create("make a kernel", clCreateKernel, kernel.program->built.get(), std::string(kernel.name).c_str()));
    const auto largest =
        query<std::size_t>(clGetKernelWorkGroupInfo, made.get(), family_.device, CL_KERNEL_WORK_GROUP_SIZE);
    const auto required = query<std::array<std::size_t, 3>>(clGetKernelWorkGroupInfo, made.get(), family_.device,
                                                            CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    return kernels_.emplace(kernel, Instance{std::move(made), largest, required[0] != 0}).first->second;
}

std::uint64_t Queue::local_bytes(const KernelName& kernel) {
    const std::lock_guard lock(launch_mutex_);
    return query<cl_ulong>(clGetKernelWorkGroupInfo, instance_of(kernel).kernel.get(), family_.device,
                           CL_KERNEL_LOCAL_MEM_SIZE);
}

std::size_t Queue::largest_group(const KernelName& kernel) {
    const std::lock_guard lock(launch_mutex_);
    return instance_of(kernel).largest_group;
}

void Queue::launch(std::string_view stage, const KernelName& kernel, Launch size,
                   std::span<const KernelArgument> arguments) {
    if (size.groups.pixels() == 0) return;
    if (!queue_) return launch_on_host(stage, kernel, size, arguments);
    const std::lock_guard lock(launch_mutex_);
    const Instance& instance = instance_of(kernel);
    cl_uint index = 0;
    for (const KernelArgument& argument : arguments) argument.set(instance.kernel.get(), index++);

    const Extent& wanted = size.group_size;
    constexpr std::size_t team = 32;
    const Extent group =
        instance.requires_size || wanted.pixels() <= team ? wanted : halved_to_fit(wanted, instance.largest_group);
    const std::size_t most_groups = family_.watchdog.groups_per_launch(size.group_cycles, wanted.pixels());
    const std::size_t groups_of_column = size.groups.height * size.groups.depth;
    const std::size_t columns = std::clamp<std::size_t>(most_groups / groups_of_column, 1, size.groups.width);
    for (std::size_t first = 0; first < size.groups.width; first += columns) {
        const Extent items{std::min(columns, size.groups.width - first) * wanted.width,
                           size.groups.height * wanted.height, size.groups.depth * wanted.depth};
        enqueue(stage, [&](cl_event* event) {
            return enqueue_part(kernel, instance.kernel.get(), first * wanted.width, items, group, event);
        });
        // A watchdog times all that the driver hands over together.
        if (columns * groups_of_column > most_groups / 2) flush();
    }
}

void Queue::launch_on_host(std::string_view stage, const KernelName& kernel, const Launch& size,
                           std::span<const KernelArgument> arguments) {
    std::vector<const void*> addresses(arguments.size());
    std::ranges::transform(arguments, addresses.begin(), &KernelArgument::address);
    const HostEntry entry = std::ranges::find(kernel.program->on_host, kernel.name, &HostKernel::name)->entry;
    const Extent items{size.groups.width * size.group_size.width, size.groups.height * size.group_size.height,
                       size.groups.depth * size.group_size.depth};
    on_host(stage, [&] { run_on_host(entry, items, size.group_cycles >= cycles::of_mq_team, addresses.data()); });
}

cl_int Queue::enqueue_part(const KernelName& name, cl_kernel kernel, std::size_t first_item, const Extent& items,
                           const Extent& group, cl_event* event) {
    const auto launch_after = [&](cl_event earlier, cl_event* own) {
        const std::array<std::size_t, 3> offset{first_item};
        const std::array global{items.width, items.height, items.depth};
        const std::array local{group.width, group.height, group.depth};
        return clEnqueueNDRangeKernel(get(), kernel, 3, first_item > 0 ? offset.data() : nullptr, global.data(),
                                      local.data(), earlier != nullptr ? 1 : 0, earlier != nullptr ? &earlier : nullptr,
                                      own);
    };
    if (!family_.order) return launch_after(nullptr, event);
    const std::lock_guard lock(family_.order->mutex);
    OwnedEvent& last = family_.order->last_launches[{name.program, std::string(name.name)}];
    cl_event own = nullptr;
    if (const cl_int status = launch_after(last.get(), &own); status != CL_SUCCESS) return status;
    last.reset(own);
    if (event != nullptr) clRetainEvent(*event = own);
    return clFlush(get());
}

void Queue::zero(std::string_view stage, const Buffer& target, std::size_t bytes) {
    if (!queue_) return on_host(stage, [&] { std::memset(target->mapped, 0, bytes); });
    const cl_uint word = 0;
    enqueue(stage, [&](cl_event* event) {
        return clEnqueueFillBuffer(get(), target->memory.get(), &word, sizeof word, 0, bytes, 0, nullptr, event);
    });
}

void Queue::copy(std::string_view stage, const Buffer& source, const Buffer& target, std::size_t bytes) {
    if (bytes == 0) return;
    if (!queue_) return on_host(stage, [&] { copy_on_host(source->mapped, 0, target->mapped, 0, bytes, 1); });
    enqueue(stage, [&](cl_event* event) {
        return clEnqueueCopyBuffer(get(), source->memory.get(), target->memory.get(), 0, 0, bytes, 0, nullptr, event);
    });
}

void Queue::write(std::string_view stage, const void* source, const Buffer& target, const Rows& rows) {
    if (rows.row_bytes == 0 || rows.count == 0) return;
    if (!queue_) {
        return on_host(stage, [&] {
            copy_on_host(source, rows.host_pitch, target->mapped + rows.device_offset, rows.device_pitch,
                         rows.row_bytes, rows.count);
        });
    }
    enqueue(stage, [&](cl_event* event) {
        return transfer(clEnqueueWriteBuffer, clEnqueueWriteBufferRect, get(), target, source, rows, event);
    });
}

void Queue::read(std::string_view stage, const Buffer& source, void* target, const Rows& rows) {
    if (rows.row_bytes == 0 || rows.count == 0) return;
    if (!queue_) {
        return on_host(stage, [&] {
            copy_on_host(source->mapped + rows.device_offset, rows.device_pitch, target, rows.host_pitch,
                         rows.row_bytes, rows.count);
        });
    }
    enqueue(stage, [&](cl_event* event) {
        return transfer(clEnqueueReadBuffer, clEnqueueReadBufferRect, get(), source, target, rows, event);
    });
}

OwnedEvent Queue::mark() {
    if (!queue_) return nullptr;
    note_work();
    cl_event event = nullptr;
    check(clEnqueueMarkerWithWaitList(get(), 0, nullptr, &event), "mark a queue");
    OwnedEvent owned(event);
    flush();
    return owned;
}

void Queue::wait_for(const OwnedEvent& event) {
    if (!event) return;
    note_work();
    cl_event awaited = event.get();
    check(clEnqueueBarrierWithWaitList(get(), 1, &awaited, nullptr), "make a queue wait");
}

void Queue::flush() {
    if (queue_) check(clFlush(get()), "start the queued work");
}

void Queue::finish() {
    // Asking the driver would wait for its lock, and hold up the threads that have commands for it.
    if (!queue_ || is_known_idle_) return;
    // What the main queue has lost may be another caller's work, which no retry brings back.
    const cl_int status = clFinish(get());
    is_main_ ? check(status, "finish the queued work") : check_repeatable(status, "finish the queued work");
    if (!is_main_) is_known_idle_ = true;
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
