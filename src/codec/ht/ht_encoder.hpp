#pragma once

#include <span>

#include "codec/block_coder.hpp"

namespace pelwave::detail {

/// The step that a band is coded with, where its indices have a finer one.
struct CoarserStep {
    /// The indices' step over this one: at most 1.
    float scale;
    /// Mb, as it follows from this step.
    int planes;
};

/// An HT encoder that quantises the indices again as it reads them, so that one transform serves any step.
class RequantisingEncoder : public BlockEncoder {
public:
    /// By band. Not while the queue is at work.
    virtual void set_steps(const std::vector<CoarserStep>& steps) = 0;
};

/// `bands` has that of each block. The indices have 16 or 32 bits.
std::unique_ptr<RequantisingEncoder> make_requantising_encoder(Workspace& workspace, const BlockBatch& batch,
                                                               std::span<const std::uint8_t> bands);

}  // namespace pelwave::detail
