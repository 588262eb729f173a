#include "device/memory_pool.hpp"

#include <algorithm>

#include "device/allocation.hpp"
#include "device/cuda_memory.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// Eight sizes to a doubling: frames of about the same size find each other's memory, and waste at most an eighth.
std::uint64_t size_class(std::uint64_t bytes) {
    return round_up(bytes, std::max<std::uint64_t>(4096, std::bit_floor(bytes) / 8));
}

}  // namespace

MemoryPool::MemoryPool(cl_command_queue users, Place place, const Limits& limits) : place_(place), limits_(limits) {
    if (users == nullptr) return;
    check(clRetainCommandQueue(users), "retain the queue");
    users_.reset(users);
    auto* const context = query<cl_context>(clGetCommandQueueInfo, users, CL_QUEUE_CONTEXT);
    check(clRetainContext(context), "retain the context");
    context_.reset(context);
    auto* const device = query<cl_device_id>(clGetCommandQueueInfo, users, CL_QUEUE_DEVICE);
    own_queue_.reset(create("make a queue", clCreateCommandQueue, context, device, 0));
}

// NOLINTNEXTLINE(bugprone-exception-escape): the loader that gave the memory has the functions that free it.
MemoryPool::~MemoryPool() {
    while (!idle_.empty()) free_oldest();
}

Buffer MemoryPool::allocate(std::size_t bytes, const std::optional<ImageRequest>& image) {
    const auto return_to_pool = [pool = shared_from_this()](Allocation* allocation) {
        pool->give_back(std::move(*std::unique_ptr<Allocation>(allocation)));
    };
    return {new Allocation(take(std::max<std::size_t>(bytes, 1), image)), return_to_pool};
}

std::shared_ptr<void> MemoryPool::keep_also(std::uint64_t bytes) {
    if (limits_.idle == 0) return nullptr;
    std::shared_ptr<void> claim(this, [pool = shared_from_this(), bytes](void*) {
        const std::lock_guard lock(pool->mutex_);
        pool->also_kept_bytes_ -= bytes;
        pool->free_excess();
    });
    const std::lock_guard lock(mutex_);
    also_kept_bytes_ += bytes;
    return claim;
}

MemoryUse MemoryPool::use() {
    const std::lock_guard lock(mutex_);
    return {limits_.total, busy_bytes_, most_held_};
}

std::span<const std::byte> MemoryPool::pinned_around(const void* address) {
    const std::lock_guard lock(mutex_);
    const auto found = mapped_.upper_bound(address);
    if (found == mapped_.end() || std::less<const void*>()(address, found->second.data())) return {};
    return found->second;
}

Allocation MemoryPool::take(std::size_t bytes, const std::optional<ImageRequest>& image) {
    if (bytes > limits_.allocation) {
        fail(ErrorKind::memory, "the work needs {} bytes in one piece, and the device's largest allocation is {}",
             bytes, limits_.allocation);
    }
    std::unique_lock lock(mutex_);
    const std::uint64_t available = limits_.total - busy_bytes_;
    if (bytes > available) {
        fail(ErrorKind::memory, "the work needs {} more bytes of device memory, and {} of {} are available", bytes,
             available, limits_.total);
    }
    // Where room is short, rounding up would take what the rest of a plan counts on.
    const bool exact = limits_.idle == 0 || image || size_class(bytes) > available / 8;
    const std::size_t rounded = exact ? bytes : std::min(size_class(bytes), limits_.allocation);

    const auto fits = [&](const Allocation& idle) {
        return idle.bytes >= bytes && idle.bytes <= rounded && idle.image == image &&
               (!idle.cuda || idle.cuda->is_free());
    };
    if (const auto found = std::find_if(idle_.begin(), idle_.end(), fits); found != idle_.end()) {
        Allocation allocation = std::move(*found);
        idle_.erase(found);
        idle_bytes_ -= allocation.bytes;
        busy_bytes_ += allocation.bytes;
        return allocation;
    }
    for (free_idle_down_to(available - rounded);; free_idle_down_to(0)) {
        // The driver takes up to milliseconds, in which other threads may use the pool.
        busy_bytes_ += rounded;
        lock.unlock();
        try {
            Allocation allocation =
                users_ ? make_allocation(own_queue_.get(), place_, rounded, image) : make_host_allocation(rounded);
            lock.lock();
            if (place_ == Place::pinned)
                mapped_[allocation.mapped + rounded] = std::as_bytes(std::span(allocation.mapped, rounded));
            most_held_ = std::max(most_held_, busy_bytes_ + idle_bytes_);
            return allocation;
        } catch (const Error& error) {
            lock.lock();
            busy_bytes_ -= rounded;
            if (error.kind() != ErrorKind::memory || idle_.empty()) throw;
        }
    }
}

void MemoryPool::free_idle() {
    const std::lock_guard lock(mutex_);
    free_idle_down_to(0);
}

void MemoryPool::free_idle_down_to(std::uint64_t bytes) {
    // The driver frees memory only once no command needs it.
    if (idle_bytes_ > bytes && users_) check(clFinish(users_.get()), "finish the queued work");
    while (idle_bytes_ > bytes) free_oldest();
}

void MemoryPool::give_back(Allocation allocation) {
    if (allocation.cuda) allocation.cuda->note_release();
    const std::lock_guard lock(mutex_);
    busy_bytes_ -= allocation.bytes;
    idle_bytes_ += allocation.bytes;
    idle_.push_front(std::move(allocation));
    free_excess();
}

void MemoryPool::free_excess() {
    while (idle_bytes_ > limits_.idle && idle_bytes_ - limits_.idle > also_kept_bytes_) free_oldest();
}

void MemoryPool::free_oldest() {
    const Allocation& oldest = idle_.back();
    if (place_ == Place::pinned) mapped_.erase(oldest.mapped + oldest.bytes);
    if (place_ == Place::pinned && users_) {
        clEnqueueUnmapMemObject(own_queue_.get(), oldest.memory.get(), oldest.mapped, 0, nullptr, nullptr);
        clFinish(own_queue_.get());
    }
    idle_bytes_ -= oldest.bytes;
    idle_.pop_back();
}

}  // namespace pelwave::detail
