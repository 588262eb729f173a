#include "device/device_state.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "device/discovery.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

Teamwork choose_teamwork(cl_device_id device, const DeviceInfo& info, Teamwork wanted) {
    const bool has_ptx = info.kind == DeviceKind::gpu && info.platform == "NVIDIA CUDA";
    if (wanted == Teamwork::ptx && !has_ptx) {
        fail(ErrorKind::argument, "PTX teamwork needs NVIDIA's driver, and the device is {}", info.name);
    }
    if (wanted == Teamwork::sub_groups && !has_sub_groups_of_32(device, info)) {
        fail(ErrorKind::argument,
             "sub-group teamwork needs cl_intel_subgroups and a required sub-group size of 32, which {} does not offer",
             info.name);
    }
    if (wanted != Teamwork::automatic) return wanted;
    if (has_ptx) return Teamwork::ptx;
    // Rusticl runs kernels on a CPU as a GPU would, and takes minutes to build the solo ones.
    if (info.kind == DeviceKind::cpu && !is_llvmpipe(info)) return Teamwork::solo;
    return has_sub_groups_of_32(device, info) ? Teamwork::sub_groups : Teamwork::local_memory;
}

DeviceOptions with_cache_folder(DeviceOptions options) {
    if (!options.cache_folder) options.cache_folder = DiskCache::default_folder();
    return options;
}

DeviceInfo with_lowered_limits(DeviceInfo info, const LoweredLimits& lowered) {
    // The widest pixel, and the tables of small work, must fit.
    constexpr std::uint64_t least_allocation = 256;
    if (lowered.allocation_bytes < least_allocation) {
        fail(ErrorKind::argument, "the largest allocation can be lowered to {} bytes, but not to {}", least_allocation,
             lowered.allocation_bytes);
    }
    if (lowered.staging_chunk_bytes == 0U) fail(ErrorKind::argument, "a staging chunk cannot have 0 bytes");
    DeviceLimits& limits = info.limits;
    const Extent& most = lowered.image;
    const bool has_images = std::min({most.width, most.height, most.depth}) > 0;
    const auto lower = [&](std::size_t& limit, std::size_t to) { limit = has_images ? std::min(limit, to) : 0; };
    limits.allocation_bytes = std::min(limits.allocation_bytes, lowered.allocation_bytes);
    lower(limits.image_2d.width, most.width);
    lower(limits.image_2d.height, most.height);
    lower(limits.image_3d[0], most.width);
    lower(limits.image_3d[1], most.height);
    lower(limits.image_3d[2], most.depth);
    lower(limits.image_layers, most.depth);
    return info;
}

bool needs_launch_order(const DeviceInfo& info) {
    return info.platform == "Portable Computing Language" && info.kind == DeviceKind::cpu &&
           std::atoi(info.driver.c_str()) <= 5;
}

/// If memory only grew, every slot would end up holding what the largest picture of all time took.
bool suits(std::size_t held, std::size_t needed, std::size_t headroom) {
    return held >= needed && held <= 2 * headroom * needed + (1 << 20);
}

}  // namespace

DeviceState::DeviceState(OwnedContext context, OwnedQueue queue, const DeviceOptions& options)
    : options_(with_cache_folder(options)),
      context_(std::move(context)),
      id_(query<cl_device_id>(clGetCommandQueueInfo, queue.get(), CL_QUEUE_DEVICE)),
      info_(with_lowered_limits(describe(id_), options.limits)),
      teamwork_(choose_teamwork(id_, info_, options.teamwork)),
      programs_(context_.get(), id_, info_, teamwork_, DiskCache(options_.cache_folder.value_or(""))),
      launch_order_(needs_launch_order(info_) ? std::make_unique<LaunchOrder>() : nullptr),
      queue_(std::move(queue), false, launch_order_.get()) {
    const DeviceLimits& limits = info_.limits;
    const auto make_pool = [&](MemoryPool::Place place, std::uint64_t allocation, std::uint64_t total) {
        return std::make_shared<MemoryPool>(queue_.get(), place,
                                            MemoryPool::Limits{allocation, total, options.pool_bytes});
    };
    const std::uint64_t budget = options.memory_budget == 0 ? limits.memory_bytes : options.memory_budget;
    device_pool_ = make_pool(MemoryPool::Place::device, limits.allocation_bytes, std::min(budget, limits.memory_bytes));
    pinned_pool_ =
        make_pool(MemoryPool::Place::pinned, query<cl_ulong>(clGetDeviceInfo, id_, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                  std::numeric_limits<std::uint64_t>::max());
}

Queue DeviceState::make_side_queue(bool timed) const {
    const cl_command_queue_properties properties = timed ? CL_QUEUE_PROFILING_ENABLE : 0;
    return {OwnedQueue(create("make a queue", clCreateCommandQueue, context(), id_, properties)), timed,
            launch_order_.get()};
}

MemoryUse DeviceState::memory_use() {
    MemoryUse use = device_pool_->use();
    use.pinned = pinned_pool_->use().in_use;
    return use;
}

PinnedMemory DeviceState::allocate_pinned(std::size_t bytes) {
    const Buffer buffer = pinned_pool_->allocate(bytes);
    return {std::shared_ptr<std::uint8_t>(buffer, buffer->mapped), bytes};
}

void DeviceState::reserve(Buffer& buffer, std::size_t bytes, std::size_t headroom) {
    if (buffer && suits(buffer->bytes, bytes, headroom)) return;
    buffer.reset();
    buffer = allocate(bytes);
    queue_.finish();
}

void DeviceState::reserve(PinnedMemory& memory, std::size_t bytes, std::size_t headroom) {
    if (suits(memory.size(), bytes, headroom)) return;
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
