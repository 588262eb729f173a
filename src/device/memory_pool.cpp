#include "device/memory_pool.hpp"

#include <algorithm>

#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// Eight sizes to a doubling: frames of about the same size find each other's memory, and waste at most an eighth.
std::uint64_t size_class(std::uint64_t bytes) {
    return round_up(bytes, std::max<std::uint64_t>(4096, std::bit_floor(bytes) / 8));
}

}  // namespace

MemoryPool::MemoryPool(cl_context context, cl_device_id device, Place place, const Limits& limits) : limits_(limits) {
    check(clRetainContext(context), "retain the context");
    context_.reset(context);
    if (place == Place::pinned) mapping_queue_.reset(create("make a queue", clCreateCommandQueue, context, device, 0));
}

MemoryPool::~MemoryPool() {
    while (!idle_.empty()) free_oldest();
}

Buffer MemoryPool::allocate(std::size_t bytes) {
    const auto return_to_pool = [pool = shared_from_this()](Allocation* allocation) {
        pool->give_back(std::move(*std::unique_ptr<Allocation>(allocation)));
    };
    return {new Allocation(take(std::max<std::size_t>(bytes, 1))), return_to_pool};
}

std::uint64_t MemoryPool::room() {
    const std::lock_guard lock(mutex_);
    return std::min(limits_.allocation, limits_.total - busy_bytes_);
}

Allocation MemoryPool::take(std::size_t bytes) {
    if (bytes > limits_.allocation) {
        fail(ErrorKind::memory, "the work needs {} bytes in one piece, and the device's largest allocation is {}",
             bytes, limits_.allocation);
    }
    const std::lock_guard lock(mutex_);
    const std::uint64_t available = limits_.total - busy_bytes_;
    if (bytes > available) {
        fail(ErrorKind::memory, "the work needs {} more bytes of device memory, and {} of {} are available", bytes,
             available, limits_.total);
    }
    const std::size_t rounded =
        limits_.idle == 0 ? bytes : std::min({size_class(bytes), limits_.allocation, available});

    const auto fits = [&](const Allocation& idle) { return idle.bytes >= bytes && idle.bytes <= rounded; };
    Allocation allocation;
    if (const auto found = std::find_if(idle_.begin(), idle_.end(), fits); found != idle_.end()) {
        allocation = std::move(*found);
        idle_.erase(found);
        idle_bytes_ -= allocation.bytes;
    } else {
        while (idle_bytes_ + rounded > available) free_oldest();
        allocation = make(rounded);
    }
    busy_bytes_ += allocation.bytes;
    return allocation;
}

Allocation MemoryPool::make(std::size_t bytes) {
    const std::string action = fmt::format("allocate {} bytes", bytes);
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (mapping_queue_ ? CL_MEM_ALLOC_HOST_PTR : 0);
    Allocation allocation{OwnedMemory(create(action, clCreateBuffer, context_.get(), flags, bytes, nullptr)), bytes};
    if (mapping_queue_) {
        allocation.mapped =
            static_cast<std::uint8_t*>(create(action, clEnqueueMapBuffer, mapping_queue_.get(), allocation.memory.get(),
                                              CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes, 0, nullptr, nullptr));
    }
    return allocation;
}

void MemoryPool::give_back(Allocation allocation) {
    const std::lock_guard lock(mutex_);
    busy_bytes_ -= allocation.bytes;
    idle_bytes_ += allocation.bytes;
    idle_.push_front(std::move(allocation));
    while (idle_bytes_ > limits_.idle) free_oldest();
}

void MemoryPool::free_oldest() {
    const Allocation& oldest = idle_.back();
    if (oldest.mapped != nullptr) {
        clEnqueueUnmapMemObject(mapping_queue_.get(), oldest.memory.get(), oldest.mapped, 0, nullptr, nullptr);
        clFinish(mapping_queue_.get());
    }
    idle_bytes_ -= oldest.bytes;
    idle_.pop_back();
}

}  // namespace pelwave::detail
