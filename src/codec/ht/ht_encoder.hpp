#pragma once

#include "codec/block_coder.hpp"

namespace pelwave::detail {

/// The step that a block is coded with, where its indices have a finer one.
struct CoarserStep {
    /// The indices' step over this one: at most 1, and 0 to leave the block out.
    float scale;
    /// The squared error, in these steps, that a bit must take away.
    float lambda;
    /// The magnitude bit-planes down to this step.
    int planes;
};

/// An HT encoder that first quantises the indices again, so that one transform serves any step.
class RequantisingEncoder : public BlockEncoder {
public:
    /// By block, before each `enqueue`. `chosen` is as large as the indices, and takes the new ones. A block whose step
    /// and indices are those of the last coding keeps its segment.
    virtual void set_steps(const std::vector<CoarserStep>& steps, const Buffer& chosen, bool has_new_indices) = 0;
};

/// The indices have 16 or 32 bits.
std::unique_ptr<RequantisingEncoder> make_requantising_encoder(Workspace& workspace, const BlockBatch& batch);

}  // namespace pelwave::detail
