#include "device/device_state.hpp"

#include <algorithm>
#include <limits>

#include "device/discovery.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

Teamwork choose_teamwork(const DeviceInfo& info, Teamwork wanted) {
    const bool has_ptx = info.kind == DeviceKind::gpu && info.platform == "NVIDIA CUDA";
    if (wanted == Teamwork::ptx && !has_ptx) {
        fail(ErrorKind::argument, "PTX teamwork needs NVIDIA's driver, and the device is {}", info.name);
    }
    if (wanted != Teamwork::automatic) return wanted;
    if (has_ptx) return Teamwork::ptx;
    return info.kind == DeviceKind::cpu ? Teamwork::solo : Teamwork::local_memory;
}

}  // namespace

DeviceState::DeviceState(OwnedContext context, OwnedQueue queue, const DeviceOptions& options)
    : context_(std::move(context)),
      id_(query<cl_device_id>(clGetCommandQueueInfo, queue.get(), CL_QUEUE_DEVICE)),
      info_(describe(id_)),
      teamwork_(choose_teamwork(info_, options.teamwork)),
      programs_(context_.get(), id_, info_, teamwork_,
                DiskCache(options.cache_folder.value_or(DiskCache::default_folder()))),
      queue_(std::move(queue), false) {
    const DeviceLimits& limits = info_.limits;
    const auto make_pool = [&](MemoryPool::Place place, std::uint64_t total) {
        return std::make_shared<MemoryPool>(context_.get(), id_, place,
                                            MemoryPool::Limits{limits.allocation_bytes, total, options.pool_bytes});
    };
    const std::uint64_t budget = options.memory_budget == 0 ? limits.memory_bytes : options.memory_budget;
    device_pool_ = make_pool(MemoryPool::Place::device, std::min(budget, limits.memory_bytes));
    pinned_pool_ = make_pool(MemoryPool::Place::pinned, std::numeric_limits<std::uint64_t>::max());
}

OwnedQueue DeviceState::make_side_queue(bool timed) const {
    const cl_command_queue_properties properties = timed ? CL_QUEUE_PROFILING_ENABLE : 0;
    return OwnedQueue(create("make a queue", clCreateCommandQueue, context(), id_, properties));
}

PinnedMemory DeviceState::allocate_pinned(std::size_t bytes) {
    const Buffer buffer = pinned_pool_->allocate(bytes);
    return {std::shared_ptr<std::uint8_t>(buffer, buffer->mapped), bytes};
}

void DeviceState::reserve(Buffer& buffer, std::size_t bytes) {
    if (buffer && buffer->bytes >= bytes) return;
    buffer.reset();
    buffer = allocate(bytes);
    queue_.finish();
}

void DeviceState::reserve(PinnedMemory& memory, std::size_t bytes) {
    if (memory.size() >= bytes) return;
    memory = {};
    memory = allocate_pinned(bytes);
}

Buffer DeviceState::upload_bytes(std::span<const std::byte> bytes) {
    Buffer table = allocate(bytes.size());
    queue_.write("upload tables", bytes.data(), table, Rows::run(bytes.size()));
    queue_.finish();
    return table;
}

}  // namespace pelwave::detail
