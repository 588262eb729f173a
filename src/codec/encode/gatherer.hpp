#pragma once

#include "codestream/codestream_writer.hpp"
#include "device/device_state.hpp"

namespace pelwave::detail {

/// Puts codestreams together on the device, so that one transfer brings them to the host.
class Gatherer {
public:
    explicit Gatherer(DeviceState& device)
        : device_(device), kernel_{device.programs().get("codec/encode/gather.cl"), "gather"} {}

    /// Waits for the queue.
    PinnedMemory gather(Queue& queue, const Assembly& assembly, const Buffer& block_bytes);

private:
    DeviceState& device_;
    KernelName kernel_;
    PinnedMemory host_plan_;
    Buffer plan_;
    Buffer codestream_;
};

}  // namespace pelwave::detail
