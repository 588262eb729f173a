#pragma once

#include "codec/corrupt_block.hpp"
#include "codestream/coded_blocks.hpp"
#include "image/staging/transfer.hpp"
#include "support/byte_reader.hpp"

namespace pelwave::detail {

/// Some blocks of a file, with their bytes side by side, so that no others are read or cross PCIe.
class SegmentPack {
public:
    SegmentPack(const Source& source, const CodedBlocks& coded, std::span<const std::uint32_t> blocks);
    /// All blocks, with the file's bytes up to `end` as they are. `coded` must outlive the pack.
    SegmentPack(const Source& source, const CodedBlocks& coded, std::uint64_t end);

    /// The segments' offsets count from the start of the pack.
    [[nodiscard]] const CodedBlocks& coded() const { return whole_ != nullptr ? *whole_ : chosen_; }
    [[nodiscard]] std::uint64_t size() const { return size_; }
    /// Of the file.
    [[nodiscard]] std::vector<ByteRange> ranges() const;

    /// Reads the bytes now, so that no other thread need touch the source.
    void fetch();

    /// For a whole file in memory: copies it to pinned memory now, if that pays.
    void prestage(DeviceState& device);

    /// For the pack at that offset of a buffer.
    void add_runs(std::vector<UploadRun>& runs, std::uint64_t offset) const;

    [[nodiscard]] std::uint64_t offset_in_file(std::uint64_t offset_in_pack) const;

private:
    struct Run {
        ByteRange bytes;
        std::uint64_t offset;
    };

    const Source* source_;
    const CodedBlocks* whole_ = nullptr;
    CodedBlocks chosen_;
    std::vector<Run> runs_;
    std::uint64_t size_ = 0;
    std::unique_ptr<std::uint8_t[]> fetched_;
    PinnedMemory prestaged_;
};

/// The packs of a group, one after the other. They must outlive their use here.
class PackedGroup {
public:
    void assign(std::vector<const SegmentPack*> packs);

    [[nodiscard]] const CodedBlocks& coded() const { return packs_.size() == 1 ? packs_[0]->coded() : joined_; }
    [[nodiscard]] std::uint64_t size() const { return size_; }
    [[nodiscard]] std::vector<UploadRun> runs() const;

    /// Runs a block decoder's `work`, whose errors then name offsets in the file. Those of several files name none,
    /// since such a group is run again in halves.
    template <typename Work>
    void naming_offsets(Work&& work) const {
        try {
            work();
        } catch (const CorruptBlock& block) {
            if (packs_.size() != 1) throw;
            throw CorruptBlock(packs_[0]->offset_in_file(block.offset), block.fault);
        }
    }

private:
    std::vector<const SegmentPack*> packs_;
    CodedBlocks joined_;
    std::uint64_t size_ = 0;
};

}  // namespace pelwave::detail
