#pragma once

#include "codec/corrupt_block.hpp"
#include "codestream/coded_blocks.hpp"
#include "device/bulk_transfer.hpp"
#include "support/byte_reader.hpp"

namespace pelwave::detail {

/// Some blocks of some files, with their bytes side by side, so that no others are read or cross the link.
class SegmentPack {
public:
    void clear();
    void add(const Source& source, const CodedBlocks& coded, std::span<const std::uint32_t> blocks);
    /// The same with all of the source's bytes, where nearly all are wanted.
    void add_whole(const Source& source, const CodedBlocks& coded, std::span<const std::uint32_t> blocks);

    /// The segments' offsets are places in the pack.
    [[nodiscard]] const CodedBlocks& coded() const { return coded_; }
    [[nodiscard]] std::uint64_t size() const { return size_; }
    void read_into(std::span<std::uint8_t> target) const;
    /// The bytes where they lie, for sources in memory.
    [[nodiscard]] std::vector<HostRun<const std::byte>> in_memory() const;

    [[nodiscard]] std::uint64_t place_in_file(std::uint64_t place_in_pack) const;

    /// Runs a block decoder's `work`, whose errors then name places in the file.
    template <typename Work>
    void naming_places(Work&& work) const {
        try {
            work();
        } catch (const CorruptBlock& block) {
            if (runs_.empty()) throw;
            throw CorruptBlock(place_in_file(block.offset), block.fault);
        }
    }

private:
    struct Run {
        const Source* source;
        ByteRange bytes;
        std::uint64_t place;
    };

    void add_blocks(const CodedBlocks& coded, std::span<const std::uint32_t> blocks, std::uint64_t shift);

    CodedBlocks coded_;
    std::vector<Run> runs_;
    std::uint64_t size_ = 0;
};

}  // namespace pelwave::detail
