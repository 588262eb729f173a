#pragma once

#include "codec/encode/size_model.hpp"
#include "codec/mq/mq_coder.hpp"

namespace pelwave::detail {

/// The code-blocks of a picture, in the order of its layout. Each coding replaces the bytes of the one before.
class PictureBlocks {
public:
    virtual ~PictureBlocks() = default;

    virtual void add_to(SizeModel& model) = 0;

    /// Every pass of every block.
    virtual const CodedBlocks& code() = 0;

    /// HT, with coarser steps than the indices have.
    virtual const CodedBlocks& code(const Parameters& coarser) = 0;

    /// Part 1, with the end and the gain of each pass.
    virtual const MeasuredBlocks& measure(int dropped_planes) = 0;
};

}  // namespace pelwave::detail
