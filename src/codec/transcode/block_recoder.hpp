#pragma once

#include "codec/block_coder.hpp"
#include "codec/decode/segment_pack.hpp"
#include "codec/encode/gatherer.hpp"
#include "codec/encode/spill_file.hpp"
#include "codec/transcode/recode_jobs.h"

namespace pelwave::detail {

/// Decodes blocks and codes them again so that every index keeps its value and its precision.
///
/// After a cleanup or a refinement pass, all significant samples of a block are known down to one plane, and a cleanup
/// pass of either coder can say just that. After a significance pass some are known one plane further, and the new
/// block ends with such a pass too.
class BlockRecoder {
public:
    BlockRecoder(DeviceState& device, BlockCoder coder, std::size_t block_count);

    /// The most device memory that a block takes.
    [[nodiscard]] std::uint64_t bytes_for(const QuantisedBlock& block, SampleType index_type) const;

    /// Takes the next blocks, as the file has them.
    void add(BlockBatch batch, const SegmentPack& pack);

    /// The segments' offsets are places in `bytes()`.
    [[nodiscard]] const CodedBlocks& coded() const { return coded_; }
    [[nodiscard]] const Source& bytes() const { return spill_; }

private:
    /// Returns, for each block, a bit for each plane that is the lowest known of one of its samples.
    std::vector<std::uint64_t> decode(const BlockBatch& batch, const SegmentPack& pack);
    void encode_ht(BlockBatch& batch, const std::vector<std::uint32_t>& uneven);
    void encode_mq(const BlockBatch& batch, const std::vector<std::uint32_t>& uneven);
    /// Adds the batch's segments to those of their blocks, and keeps their bytes.
    void keep(const CodedBlocks& part, const Buffer& bytes);
    [[nodiscard]] KernelName kernel(SampleType index_type, std::string_view name) const;

    DeviceState& device_;
    BlockCoder coder_;
    Queue queue_;
    Buffer indices_;
    std::uint32_t first_block_ = 0;
    CodedBlocks coded_;
    SpillFile spill_;
};

/// The style that a block of that style gets. Vertical causality stays, since it decides what a significance pass
/// reaches.
constexpr std::uint8_t recoded_style(std::uint8_t style, BlockCoder coder) {
    return (style & block_style::causal) | (coder == BlockCoder::ht ? block_style::ht : 0);
}

}  // namespace pelwave::detail
