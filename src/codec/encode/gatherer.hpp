#pragma once

#include "codec/block_coder.hpp"
#include "codestream/codestream_writer.hpp"

namespace pelwave::detail {

/// Puts codestreams together on the device, so that one transfer brings them to the host.
class Gatherer {
public:
    explicit Gatherer(Workspace& workspace)
        : workspace_(workspace), program_(workspace.device().programs().get("codec/encode/gather.cl")) {}

    /// These wait for the queue.
    PinnedMemory gather(Queue& queue, const Assembly& assembly, const Buffer& block_bytes,
                        const CleanupPlaces& places = {});
    /// The buffer is the caller's.
    Buffer gather_on_device(Queue& queue, const Assembly& assembly, const Buffer& block_bytes,
                            const CleanupPlaces& places = {});

private:
    void run(Queue& queue, const Assembly& assembly, const Buffer& block_bytes, const CleanupPlaces& places,
             std::uint8_t* host_copy);

    Workspace& workspace_;
    const Program* program_;
    ScratchBuffer& codestream_ = workspace_.buffer("gathered codestreams");
};

}  // namespace pelwave::detail
