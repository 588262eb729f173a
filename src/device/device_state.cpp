#include "device/device_state.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <utility>

#include "device/cuda_memory.hpp"
#include "device/discovery.hpp"
#include "device/driver_advice.hpp"
#include "device/host/host_device.hpp"
#include "device/host_memory.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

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

DeviceInfo describe_owner(cl_command_queue queue, const LoweredLimits& lowered) {
    if (queue == nullptr) return describe_host(lowered);
    return describe(query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE));
}

bool needs_launch_order(const DeviceInfo& info) {
    return info.platform == pocl_platform && info.kind == DeviceKind::cpu && std::atoi(info.driver.c_str()) <= 5;
}

/// If memory only grew, every slot would end up holding what the largest picture of all time took.
bool suits(std::size_t held, std::size_t needed, std::size_t headroom) {
    return held >= needed && held <= 2 * headroom * needed + (1 << 20);
}

}  // namespace

DeviceState::DeviceState(OwnedContext context, OwnedQueue queue, const DeviceOptions& options)
    : options_(with_cache_folder(options)),
      context_(std::move(context)),
      info_(with_lowered_limits(describe_owner(queue.get(), options.limits), options.limits)),
      programs_(context_.get(), info_, options_),
      queues_(new QueueFamily{info_.id, Watchdog(info_, options.limits),
                              needs_launch_order(info_) ? std::make_unique<LaunchOrder>() : nullptr}),
      queue_(std::move(queue), Queue::Use::main, *queues_) {
    const DeviceLimits& limits = info_.limits;
    const std::uint64_t by_default = default_budget(info_);
    const std::uint64_t budget = options.memory_budget == 0 ? by_default : options.memory_budget;
    device_pool_ = std::make_shared<MemoryPool>(
        queue_.get(), MemoryPool::Place::device,
        MemoryPool::Limits{limits.allocation_bytes, std::min(budget, limits.memory_bytes), options.pool_bytes});
    // Pinned memory is outside the budget, but may come from the same RAM.
    pinned_pool_ = std::make_shared<MemoryPool>(
        queue_.get(), MemoryPool::Place::pinned,
        MemoryPool::Limits{
            is_host() ? limits.memory_bytes : query<cl_ulong>(clGetDeviceInfo, info_.id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
            std::numeric_limits<std::uint64_t>::max(),
            info_.shares_host_memory ? std::min(options.pool_bytes, by_default / 4) : options.pool_bytes});
}

Queue DeviceState::make_side_queue(bool timed) const {
    const cl_command_queue_properties properties = timed ? CL_QUEUE_PROFILING_ENABLE : 0;
    return {
        OwnedQueue(is_host() ? nullptr : create("make a queue", clCreateCommandQueue, context(), info_.id, properties)),
        timed ? Queue::Use::timed_side : Queue::Use::side, *queues_};
}

DeviceState::SizedKernel DeviceState::sized_kernel(std::string_view file, std::string_view name,
                                                   const std::string& defines, std::size_t wanted) {
    constexpr std::size_t least = 32;
    for (std::size_t size = is_host() ? 1 : wanted;; size /= 2) {
        if (size > least && size > info_.limits.work_group_size) continue;
        const KernelName kernel{programs_.get(file, fmt::format("{} -DGROUP_SIZE={}", defines, size)), name};
        if (size <= least || size <= queue_.largest_group(kernel)) return {kernel, size};
    }
}

Buffer DeviceState::allocate(std::size_t bytes, const std::optional<ImageRequest>& image) {
    Buffer buffer = take_from_pool(bytes, image);
    buffer->is_at_rest = false;
    return buffer;
}

Buffer DeviceState::take_from_pool(std::size_t bytes, const std::optional<ImageRequest>& image) {
    // A driver that commits late grants any allocation, so the pool would not learn that it keeps too much.
    if (queues_->ran_out_of_memory.load() && queues_->ran_out_of_memory.exchange(false)) device_pool_->free_idle();
    return device_pool_->allocate(bytes, image);
}

MemoryUse DeviceState::memory_use() {
    MemoryUse use = device_pool_->use();
    use.pinned = pinned_pool_->use().in_use;
    return use;
}

std::optional<int> DeviceState::cuda_ordinal() {
    std::call_once(has_sought_cuda_, [&] {
        cuda_ordinal_ = cuda_ordinal_of(info_);
        if (!cuda_ordinal_) return;
        const MemoryPool::Limits limits{info_.limits.allocation_bytes, UINT64_MAX, options_.pool_bytes};
        cuda_pool_ = std::make_shared<MemoryPool>(queue_.get(), MemoryPool::Place::cuda, limits);
    });
    return cuda_ordinal_;
}

Buffer DeviceState::allocate_for_cuda(std::size_t bytes) {
    Buffer buffer = cuda_pool_->allocate(bytes);
    queue_.finish();
    return buffer;
}

PinnedMemory DeviceState::allocate_pinned(std::size_t bytes) {
    const Buffer buffer = pinned_pool_->allocate(bytes);
    return {std::shared_ptr<std::uint8_t>(buffer, buffer->mapped), bytes};
}

void DeviceState::reserve(Buffer& buffer, std::size_t bytes, std::size_t headroom) {
    if (buffer && suits(buffer->bytes, bytes, headroom)) return;
    buffer.reset();
    buffer = allocate_for_any_queue(bytes);
}

Buffer DeviceState::allocate_for_any_queue(std::size_t bytes) {
    Buffer buffer = take_from_pool(bytes, std::nullopt);
    if (!std::exchange(buffer->is_at_rest, false)) queue_.finish();
    return buffer;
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
