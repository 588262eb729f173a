#pragma once

#include "codec/block_coder.hpp"

namespace pelwave::detail {

/// The step that a block is coded with, where its indices have a finer one.
struct CoarserStep {
    /// The indices' step over this one: at most 1.
    float scale;
    /// The squared error, in these steps, that a bit must take away.
    float lambda;
    /// The magnitude bit-planes down to this step.
    int planes;
};

/// An HT encoder that first quantises the indices again, so that one transform serves any step.
class RequantisingEncoder : public BlockEncoder {
public:
    /// By block. Not while the queue is at work.
    virtual void set_steps(const std::vector<CoarserStep>& steps) = 0;
};

/// The indices have 16 or 32 bits, and fill so many bytes.
std::unique_ptr<RequantisingEncoder> make_requantising_encoder(Workspace& workspace, const BlockBatch& batch,
                                                               std::size_t index_bytes);

}  // namespace pelwave::detail
