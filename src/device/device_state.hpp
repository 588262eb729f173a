#pragma once

#include <span>
#include <thread>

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
    DeviceState(OwnedContext context, OwnedQueue queue, const DeviceOptions& options);
    DeviceState(const DeviceState&) = delete;
    DeviceState& operator=(const DeviceState&) = delete;
    ~DeviceState() { queue_.drain(); }

    [[nodiscard]] cl_context context() const { return context_.get(); }
    [[nodiscard]] const DeviceInfo& info() const { return info_; }
    [[nodiscard]] Teamwork teamwork() const { return teamwork_; }
    /// The work-group size of kernels that use team.cl.
    [[nodiscard]] std::size_t team_size() const { return teamwork_ == Teamwork::solo ? 1 : 32; }

    Queue& queue() { return queue_; }
    Programs& programs() { return programs_; }
    [[nodiscard]] OwnedQueue make_side_queue(bool timed) const;

    /// Runs `enqueue`, which queues a few commands and never waits, while no other thread does the same.
    /// A command costs NVIDIA's driver 6.5 microseconds alone, and 11 when threads compete inside it.
    template <typename Enqueue>
    void in_turn(Enqueue&& enqueue) {
        // A turn is over sooner than a sleeping thread wakes.
        while (!turn_.try_lock()) std::this_thread::yield();
        const std::lock_guard lock(turn_, std::adopt_lock);
        enqueue();
    }

    Buffer allocate(std::size_t bytes) { return device_pool_->allocate(bytes); }
    std::uint64_t room() { return device_pool_->room(); }
    PinnedMemory allocate_pinned(std::size_t bytes);

    /// Makes the memory hold at least `bytes`, fit for any queue. The contents are lost if it has to grow.
    void reserve(Buffer& buffer, std::size_t bytes);
    void reserve(PinnedMemory& memory, std::size_t bytes);

    /// A table for kernels, fit for any queue.
    template <typename Row>
    Buffer upload_table(const std::vector<Row>& rows) {
        return upload_bytes(std::as_bytes(std::span(rows)));
    }

private:
    Buffer upload_bytes(std::span<const std::byte> bytes);

    OwnedContext context_;
    cl_device_id id_;
    DeviceInfo info_;
    Teamwork teamwork_;
    Programs programs_;
    Queue queue_;
    std::mutex turn_;
    std::shared_ptr<MemoryPool> device_pool_;
    std::shared_ptr<MemoryPool> pinned_pool_;
};

}  // namespace pelwave::detail
