#pragma once

#include "codec/block_coder.hpp"
#include "codec/decode/segment_pack.hpp"
#include "codec/encode/gatherer.hpp"
#include "codec/scheduler/task.hpp"
#include "codec/transcode/recode_jobs.h"

namespace pelwave::detail {

/// Decodes blocks and codes them again so that every index keeps its value and its precision.
///
/// After a cleanup or a refinement pass, all significant samples of a block are known down to one plane, and a cleanup
/// pass of either coder can say just that. After a significance pass some are known one plane further, and the new
/// block ends with such a pass too.
class BlockRecoder {
public:
    /// The new blocks. Their segments lie in `bytes`, block after block.
    struct Recoded {
        CodedBlocks coded;
        Buffer bytes;
        std::uint64_t size;
    };

    BlockRecoder(Workspace& workspace, Queue& queue) : workspace_(workspace), queue_(queue) {}

    /// `batch` has the blocks of the packs, as their files have them, but for their offsets.
    Recoded recode(BlockBatch batch, const PackedGroup& packs, BlockCoder coder, Group& group);

private:
    /// Returns, for each block, a bit for each plane that is the lowest known of one of its samples.
    std::vector<std::uint64_t> decode(const BlockBatch& batch, const PackedGroup& packs, Group& group);
    Recoded encode_ht(BlockBatch& batch, const std::vector<std::uint32_t>& uneven);
    Recoded encode_mq(const BlockBatch& batch, const std::vector<std::uint32_t>& uneven);
    /// Gathers the blocks' segments from wherever they lie in `bytes`.
    Recoded gathered(CodedBlocks coded, const Buffer& bytes);
    template <typename Row>
    std::vector<Row> read_rows(const Buffer& buffer, std::size_t count);
    [[nodiscard]] KernelName kernel(SampleType index_type, std::string_view name) const;

    Workspace& workspace_;
    DeviceState& device_ = workspace_.device();
    Queue& queue_;
    ScratchBuffer& indices_ = workspace_.buffer("indices");
};

/// The most device memory that a block takes.
std::uint64_t recoding_bytes(const QuantisedBlock& block, SampleType index_type, BlockCoder coder);

/// The style that a block of that style gets. Vertical causality stays, since it decides what a significance pass
/// reaches.
constexpr std::uint8_t recoded_style(std::uint8_t style, BlockCoder coder) {
    return (style & block_style::causal) | (coder == BlockCoder::ht ? block_style::ht : 0);
}

}  // namespace pelwave::detail
