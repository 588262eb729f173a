#pragma once

#include "codec/block_coder.hpp"
#include "codestream/codestream_writer.hpp"

namespace pelwave::detail {

/// Puts codestreams together on the device, so that one transfer brings them to the host.
class Gatherer {
public:
    explicit Gatherer(DeviceState& device)
        : device_(device), program_(device.programs().get("codec/encode/gather.cl")) {}

    /// Waits for the queue.
    PinnedMemory gather(Queue& queue, const Assembly& assembly, const Buffer& block_bytes,
                        const CleanupPlaces& places = {});

private:
    DeviceState& device_;
    cl_program program_;
    PinnedMemory host_plan_;
    Buffer plan_;
    Buffer codestream_;
};

}  // namespace pelwave::detail
