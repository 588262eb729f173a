#pragma once

#include "codec/encode/coarser_steps.hpp"
#include "codec/encode/size_model.hpp"
#include "codec/mq/mq_coder.hpp"

namespace pelwave::detail {

/// By component and band: the lowest bit-planes, which are left out. Empty for none.
using DroppedPlanes = std::vector<std::vector<int>>;

/// The code-blocks of pictures that have one layout, in its order, one picture after the other. Each coding replaces
/// the bytes of the one before.
class PictureBlocks {
public:
    virtual ~PictureBlocks() = default;

    /// A model for each picture.
    virtual void add_to(std::span<SizeModel> models, const RateTarget& target) = 0;

    /// Every pass of every block.
    virtual const CodedBlocks& code() = 0;

    /// HT, with coarser steps than the indices have, by picture.
    virtual const CodedBlocks& code(std::span<const CoarserSteps> coarser) = 0;

    /// Part 1, with the end and the gain of each pass. The planes are by picture.
    virtual const MeasuredBlocks& measure(std::span<const DroppedPlanes> dropped_planes) = 0;
};

}  // namespace pelwave::detail
