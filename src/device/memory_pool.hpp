#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>

#include "device/opencl.hpp"

namespace pelwave::detail {

struct Allocation {
    OwnedMemory memory;
    std::size_t bytes = 0;
    /// Set for pinned memory, which stays mapped and never goes to a kernel.
    std::uint8_t* mapped = nullptr;
};

/// The last owner returns the allocation to its pool.
using Buffer = std::shared_ptr<const Allocation>;

/// Hands out device or pinned memory and keeps what comes back, since allocating costs milliseconds.
class MemoryPool : public std::enable_shared_from_this<MemoryPool> {
public:
    enum class Place { device, pinned };

    struct Limits {
        std::uint64_t allocation;
        std::uint64_t total;
        /// With 0 nothing is kept and sizes are exact, so that a checker sees every overrun.
        std::uint64_t idle;
    };

    MemoryPool(cl_context context, cl_device_id device, Place place, const Limits& limits);
    MemoryPool(const MemoryPool&) = delete;
    MemoryPool& operator=(const MemoryPool&) = delete;
    ~MemoryPool();

    /// At least `bytes`, with unset contents.
    Buffer allocate(std::size_t bytes);

    /// The most that `allocate` could give now.
    std::uint64_t room();

private:
    Allocation take(std::size_t bytes);
    Allocation make(std::size_t bytes);
    void give_back(Allocation allocation);
    void free_oldest();

    OwnedContext context_;
    /// Only for pinned memory: mapping must not wait behind the caller's work.
    OwnedQueue mapping_queue_;
    Limits limits_;
    std::mutex mutex_;
    std::list<Allocation> idle_;
    std::uint64_t idle_bytes_ = 0;
    std::uint64_t busy_bytes_ = 0;
};

}  // namespace pelwave::detail
