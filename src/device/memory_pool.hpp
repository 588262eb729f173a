#pragma once

#include <cstdint>
#include <cstdlib>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>

#include "device/opencl.hpp"

namespace pelwave::detail {

/// An OpenCL image to be made. The layers of an array count along its first unused axis.
struct ImageRequest {
    cl_mem_object_type type;
    cl_channel_order order;
    cl_channel_type channel_type;
    Extent texels;

    bool operator==(const ImageRequest&) const = default;
};

struct FreeHostMemory {
    void operator()(void* memory) const { std::free(memory); }
};

class CudaMemory;

struct Allocation {
    OwnedMemory memory;
    std::size_t bytes = 0;
    /// Set for pinned memory, which stays mapped and never goes to a kernel, and for all memory of the host device.
    std::uint8_t* mapped = nullptr;
    std::optional<ImageRequest> image = std::nullopt;
    /// The host device has this in place of `memory`.
    std::unique_ptr<void, FreeHostMemory> host_memory{};
    /// Set for a buffer that CUDA shares.
    std::shared_ptr<CudaMemory> cuda = nullptr;
    /// Its last owner has said that no queue is at work on it.
    mutable bool is_at_rest = false;
};

/// The last owner returns the allocation to its pool.
using Buffer = std::shared_ptr<const Allocation>;

/// Hands out device or pinned memory and keeps what comes back, since allocating costs milliseconds.
class MemoryPool : public std::enable_shared_from_this<MemoryPool> {
public:
    enum class Place { device, pinned, cuda };

    struct Limits {
        std::uint64_t allocation;
        std::uint64_t total;
        /// With 0 nothing is kept and sizes are exact, so that a checker sees every overrun.
        std::uint64_t idle;
    };

    /// `users` is the queue that may still be at work on memory that comes back; null for the host device.
    MemoryPool(cl_command_queue users, Place place, const Limits& limits);
    MemoryPool(const MemoryPool&) = delete;
    MemoryPool& operator=(const MemoryPool&) = delete;
    ~MemoryPool();

    /// A buffer of at least `bytes`, or an image of that size, with unset contents. If the driver has no room, this
    /// fails, and not the first use.
    Buffer allocate(std::size_t bytes, const std::optional<ImageRequest>& image = std::nullopt);

    /// Returns what is kept for reuse to the driver.
    void free_idle();

    /// While the result lasts, so much more is kept for reuse. It is for a user that gives memory back only for a
    /// moment.
    std::shared_ptr<void> keep_also(std::uint64_t bytes);

    MemoryUse use();
    [[nodiscard]] std::uint64_t total_bytes() const { return limits_.total; }

    /// The pinned allocation that holds an address, or nothing.
    std::span<const std::byte> pinned_around(const void* address);

private:
    Allocation take(std::size_t bytes, const std::optional<ImageRequest>& image);
    void free_idle_down_to(std::uint64_t bytes);
    void give_back(Allocation allocation);
    void free_excess();
    void free_oldest();

    OwnedQueue users_;
    OwnedContext context_;
    /// Allocating must not wait behind the caller's work.
    OwnedQueue own_queue_;
    Place place_;
    Limits limits_;
    std::mutex mutex_;
    std::list<Allocation> idle_;
    /// By their ends.
    std::map<const void*, std::span<const std::byte>> mapped_;
    std::uint64_t idle_bytes_ = 0;
    std::uint64_t also_kept_bytes_ = 0;
    std::uint64_t busy_bytes_ = 0;
    std::uint64_t most_held_ = 0;
};

}  // namespace pelwave::detail
