#pragma once

#include "device/device_state.hpp"

namespace pelwave::detail {

/// Rows on the host, and their place in a buffer.
template <typename Byte>
struct HostRun {
    Byte* host;
    Rows rows;
};

/// Moves many runs between the host and a buffer that they nearly fill. Long runs in pinned memory go as they are.
/// Else the calling thread copies all through pinned memory, which takes one command, and which threads can do side by
/// side while the driver's own copies would wait for each other.
class BulkTransfer {
public:
    explicit BulkTransfer(DeviceState& device) : device_(device) {}

    /// Only queues. The one before must be done.
    void upload(Queue& queue, std::string_view stage, std::vector<HostRun<const std::byte>> runs, const Buffer& target);

    /// Waits for the queue.
    void download(Queue& queue, std::string_view stage, const Buffer& source, std::vector<HostRun<std::byte>> runs);

private:
    /// Joins runs that continue each other. Returns how many bytes of the mirror they need, if they go through it.
    template <typename Byte>
    std::size_t prepare(std::vector<HostRun<Byte>>& runs);

    DeviceState& device_;
    PinnedMemory mirror_;
};

}  // namespace pelwave::detail
