#pragma once

#include <memory>

#include "codec/block_coder.hpp"

// The block coder of Part 1 (T.800, annexes C and D).
namespace pelwave::detail {

/// The end of a coding pass, where a block's bytes may be cut.
struct PassEnd {
    /// So many of the block's bytes decode every pass up to this one. They do not end in 0xFF.
    std::uint32_t length;
    /// The squared error that the pass takes away, in squared steps.
    float gain;
};

/// A block's bytes are one run, whatever its terminations.
struct BlockPasses {
    std::uint64_t offset = 0;
    /// Its first pass in `MeasuredBlocks::ends`.
    std::uint32_t first_end = 0;
    std::uint16_t passes = 0;
    std::uint16_t zero_planes = 0;
};

struct MeasuredBlocks {
    std::vector<BlockPasses> blocks;
    std::vector<PassEnd> ends;
};

/// Codes every pass down to a block's dropped planes. `collect` gives a segment for each termination, in layer 0.
/// Collecting may code the indices again, so they must last until then, and `bytes()` may be another buffer after it.
class MqEncoder : public BlockEncoder {
public:
    /// In place of `collect`, for an encoder that was made to measure. Waits for the queue.
    virtual const MeasuredBlocks& collect_passes(Queue& queue) = 0;
    /// By block: its new `dropped_planes`. Not while the queue is at work.
    virtual void drop_planes(std::span<const std::uint8_t> planes) = 0;
};

std::unique_ptr<MqEncoder> make_mq_encoder(Workspace& workspace, const BlockBatch& batch, bool measures_passes);

/// About the device memory that encoding a block takes besides its indices.
std::uint64_t mq_encoder_scratch_bytes(const QuantisedBlock& quantised);

/// Decodes those of the batch's blocks that are not HT, and leaves the others' indices alone.
std::unique_ptr<BlockDecoder> make_mq_decoder(Workspace& workspace, const BlockBatch& batch);

std::uint64_t mq_decoder_scratch_bytes(const QuantisedBlock& block);

}  // namespace pelwave::detail
