#pragma once

#include "codec/corrupt_block.hpp"
#include "codestream/coded_blocks.hpp"
#include "support/byte_reader.hpp"

namespace pelwave::detail {

/// Some blocks of some files, with their bytes side by side, so that no others are read or cross the link.
class SegmentPack {
public:
    void clear();
    void add(const Source& source, const CodedBlocks& coded, std::span<const std::uint32_t> blocks);

    /// The segments' offsets are places in the pack.
    [[nodiscard]] const CodedBlocks& coded() const { return coded_; }
    [[nodiscard]] std::uint64_t size() const { return size_; }
    void read_into(std::span<std::uint8_t> target) const;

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

    CodedBlocks coded_;
    std::vector<Run> runs_;
    std::uint64_t size_ = 0;
};

}  // namespace pelwave::detail
