#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include <pelwave/format.hpp>

#include "codestream/coded_blocks.hpp"
#include "device/workspace.hpp"

// The seam between transforms and block coders: signed quantiser indices on one side, passes and bytes on the other.
namespace pelwave::detail {

/// A code-block's indices in a device buffer, counted in indices.
struct QuantisedBlock {
    std::int64_t offset = 0;
    std::int32_t row_step = 0;
    std::uint16_t width = 0;
    std::uint16_t height = 0;
    /// Mb: magnitudes are below 2^planes.
    std::uint8_t planes = 0;
    /// Encoding: the lowest planes that are left out. Fewer than `planes`.
    std::uint8_t dropped_planes = 0;
    /// Decoding: indices come with one bit of fraction, so that the middle of any interval can be given.
    /// Encoding: an index stands for the middle of its interval when gains are measured.
    bool half_steps = false;
    std::uint8_t orientation = 0;
    std::uint8_t style = 0;
    /// Decoding: indices of 2^roi_shift and more are scaled down by that. `planes` includes it.
    std::uint8_t roi_shift = 0;
};

/// Both hold for the blocks of a MIXED stream, where `CodedBlock::is_ht` decides.
inline bool may_be_ht(const QuantisedBlock& block) {
    return (block.style & block_style::ht) != 0;
}

inline bool may_be_mq(const QuantisedBlock& block) {
    return !may_be_ht(block) || (block.style & block_style::mixed) != 0;
}

/// Blocks whose indices share a buffer. They may come from any tiles and frames.
struct BlockBatch {
    /// i16, i32 or i64, for up to 15, 30 and 62 planes, the fraction included.
    SampleType index_type = SampleType::i16;
    std::vector<QuantisedBlock> blocks;
};

/// Kernels read whole words, so a buffer of coded bytes has this many bytes after the last one.
constexpr std::size_t coded_bytes_slack = 8;

/// For each block of `Cleanups`, how many its bytes are (16 bits); and from a later word on, where they start (64
/// bits).
struct CleanupPlaces {
    Buffer words;
    std::uint32_t first_start = 0;
};

/// For memory that kernels take as they go. The next frame gets a little more than recent ones used.
inline std::uint64_t next_pool_size(std::uint64_t size, std::uint64_t used) {
    return std::max(used + used / 8, size - size / 32);
}

/// Made for one batch, and used again for each frame. Coders of one kind share their workspace's scratch memory.
class BlockEncoder {
public:
    virtual ~BlockEncoder() = default;

    /// Reserves the scratch memory, and queues the first kernels in its turn.
    virtual void enqueue(Queue& queue, const Buffer& indices) = 0;

    /// In place of `enqueue`: returns once the indices are not needed any more.
    virtual void consume(Queue& queue, const Buffer& indices) = 0;

    /// Waits for the queue. The segments' offsets are offsets in `bytes()`; a block of zeros has none.
    virtual const CodedBlocks& collect(Queue& queue) = 0;

    [[nodiscard]] virtual const Buffer& bytes() const = 0;

    /// Lets `collect` give `Cleanups` if it can, and then returns where they will lie.
    virtual CleanupPlaces allow_cleanups() { return {}; }
};

/// Made for one batch, and used again for each frame. Coders of one kind share their workspace's scratch memory.
class BlockDecoder {
public:
    virtual ~BlockDecoder() = default;

    /// The host's part of a frame. Throws if a block's passes or lengths cannot be right.
    virtual void prepare(const CodedBlocks& coded) = 0;

    /// Queues the upload of what was prepared.
    virtual void send(Queue& queue) = 0;

    /// May come before `enqueue`: queues in its turn any long kernels that need no indices, and says if there were any.
    virtual bool enqueue_first(Queue& /*queue*/, const Buffer& /*bytes*/) { return false; }

    /// What `enqueue` needs of a spare buffer, which later kernels may use for something else.
    [[nodiscard]] virtual std::size_t spare_bytes() const { return 0; }

    /// Writes every index of every block. The prepared segments' offsets are offsets in `bytes`.
    virtual void enqueue(Queue& queue, const Buffer& bytes, const Buffer& indices, const Buffer& spare) = 0;

    /// Waits for the queue, and throws if a block was corrupt.
    virtual void finish(Queue& queue) = 0;
};

/// For any mix of HT, Part 1 and MIXED blocks. It builds only the kernels that the batch needs.
std::unique_ptr<BlockDecoder> make_block_decoder(Workspace& workspace, const BlockBatch& batch);

/// The most device memory that decoding a block takes, besides its indices and its coded bytes: of its own, and of the
/// spare buffer.
std::uint64_t decoder_scratch_bytes(const QuantisedBlock& block);
std::uint64_t decoder_spare_bytes(const QuantisedBlock& block);

}  // namespace pelwave::detail
