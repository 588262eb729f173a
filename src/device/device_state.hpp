#pragma once

#include <span>
#include <thread>
#include <typeindex>

#include "device/memory_pool.hpp"
#include "device/programs.hpp"
#include "device/queue.hpp"

namespace pelwave::detail {

/// What the copies of a Device share.
///
/// Pooled memory may be freed while the main queue still works on it. That is safe for the next user in the same
/// queue; work in a side queue takes its memory from `reserve`, or waits for the main queue after allocating.
class DeviceState {
public:
    /// Without a context and a queue it is the host device.
    DeviceState(OwnedContext context, OwnedQueue queue, const DeviceOptions& options);
    DeviceState(const DeviceState&) = delete;
    DeviceState& operator=(const DeviceState&) = delete;
    ~DeviceState() { queue_.drain(); }

    [[nodiscard]] cl_context context() const { return context_.get(); }
    [[nodiscard]] bool is_host() const { return !context_; }
    [[nodiscard]] const DeviceInfo& info() const { return info_; }
    /// With the cache's folder filled in.
    [[nodiscard]] const DeviceOptions& options() const { return options_; }
    [[nodiscard]] Teamwork teamwork() const { return programs_.teamwork(); }
    /// The work-group size of kernels that use team.cl.
    [[nodiscard]] std::size_t team_size() const { return teamwork() == Teamwork::solo ? 1 : 32; }

    Queue& queue() { return queue_; }
    Programs& programs() { return programs_; }
    [[nodiscard]] Queue make_side_queue(bool timed = false) const;

    struct SizedKernel {
        KernelName kernel;
        std::size_t group_size;
    };
    /// A kernel that is built for its work-groups' size, GROUP_SIZE: `wanted`, halved until the driver takes it.
    SizedKernel sized_kernel(std::string_view file, std::string_view name, const std::string& defines,
                             std::size_t wanted);

    /// Runs `enqueue`, which queues a few commands and never waits, while no other thread does the same.
    /// A command costs NVIDIA's driver 6.5 microseconds alone, and up to 24 when threads compete inside it.
    template <typename Enqueue>
    void in_turn(Enqueue&& enqueue) {
        if (is_host()) return void(enqueue());
        // A turn is over sooner than a sleeping thread wakes.
        while (!turn_.try_lock()) std::this_thread::yield();
        const std::lock_guard lock(turn_, std::adopt_lock);
        enqueue();
    }

    Buffer allocate(std::size_t bytes, const std::optional<ImageRequest>& image = std::nullopt);
    MemoryUse memory_use();
    [[nodiscard]] std::uint64_t budget() const { return device_pool_->total_bytes(); }
    /// What concurrent work may take together. A GPU has other users, so without a stated budget it keeps most of it.
    [[nodiscard]] std::uint64_t working_set() const {
        if (info_.kind == DeviceKind::cpu) return budget() / 8 * 6;
        return options_.memory_budget == 0 ? budget() / 4 : budget() / 8 * 7;
    }
    /// See `MemoryPool::keep_also`.
    [[nodiscard]] std::shared_ptr<void> keep_also(std::uint64_t bytes) const { return device_pool_->keep_also(bytes); }
    /// What is left of the budget.
    std::uint64_t available_bytes() {
        const MemoryUse use = device_pool_->use();
        return use.budget - use.in_use;
    }
    /// The CUDA device that this one can share memory with, if any.
    std::optional<int> cuda_ordinal();
    /// For a device that has one. The buffer is outside the budget, and fit for any queue.
    Buffer allocate_for_cuda(std::size_t bytes);

    PinnedMemory allocate_pinned(std::size_t bytes);
    std::span<const std::byte> pinned_around(const void* address) { return pinned_pool_->pinned_around(address); }

    /// Makes the memory hold at least `bytes`, and not far more than `headroom` times that, fit for any queue. No
    /// queued command may still use it, and its contents may be lost.
    void reserve(Buffer& buffer, std::size_t bytes, std::size_t headroom = 1);
    void reserve(PinnedMemory& memory, std::size_t bytes, std::size_t headroom = 1);
    /// May wait for the device's own queue, which could still be using the memory.
    Buffer allocate_for_any_queue(std::size_t bytes);

    /// A table for kernels, fit for any queue.
    template <typename Row>
    Buffer upload_table(const std::vector<Row>& rows) {
        return upload_bytes(std::as_bytes(std::span(rows)));
    }

    /// The device's one object of a type, made from this state on first use. It must not hold a Device.
    template <typename Kept>
    Kept& kept() {
        const std::lock_guard lock(kept_mutex_);
        std::shared_ptr<void>& object = kept_[typeid(Kept)];
        if (!object) object = std::make_shared<Kept>(*this);
        return *static_cast<Kept*>(object.get());
    }

private:
    Buffer take_from_pool(std::size_t bytes, const std::optional<ImageRequest>& image);
    Buffer upload_bytes(std::span<const std::byte> bytes);

    DeviceOptions options_;
    OwnedContext context_;
    DeviceInfo info_;
    Programs programs_;
    std::unique_ptr<QueueFamily> queues_;
    Queue queue_;
    std::mutex turn_;
    std::shared_ptr<MemoryPool> device_pool_;
    std::shared_ptr<MemoryPool> pinned_pool_;
    std::once_flag has_sought_cuda_;
    std::optional<int> cuda_ordinal_;
    std::shared_ptr<MemoryPool> cuda_pool_;
    std::mutex kept_mutex_;
    std::map<std::type_index, std::shared_ptr<void>> kept_;
};

}  // namespace pelwave::detail
