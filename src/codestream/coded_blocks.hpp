#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "codestream/layout.hpp"

namespace pelwave::detail {

/// Bytes of one block that have one length field in one packet. They may be none, as for placeholder passes.
struct Segment {
    std::uint64_t offset = 0;
    std::uint32_t length = 0;
    /// The block's next segment.
    std::uint32_t next = no_index;
    std::uint16_t layer = 0;
    std::uint16_t first_pass = 0;
    std::uint16_t passes = 0;
};

struct CodedBlock {
    std::uint32_t first_segment = no_index;
    std::uint32_t last_segment = no_index;
    std::uint16_t passes = 0;
    /// The most significant bit-planes that its passes skip.
    std::uint16_t zero_planes = 0;
    /// In a MIXED stream this differs from block to block.
    bool is_ht = false;
};

/// HT blocks of one pass each for one layer, as the encoder makes them. A grid's blocks have the same zero planes.
struct Cleanups {
    /// By block; 0 for one without a pass.
    std::span<const std::uint16_t> lengths;
    std::span<const std::uint8_t> zero_planes;
};

/// The coded form of a list of blocks: what packets carry, and what block coders make and take.
/// The bytes themselves stay where they are, in a codestream or in a coder's buffer.
struct CodedBlocks {
    std::vector<CodedBlock> blocks;
    std::vector<Segment> segments;
    /// In place of both lists, where an encoder was asked for it.
    std::optional<Cleanups> cleanups;

    [[nodiscard]] std::size_t block_count() const { return cleanups ? cleanups->lengths.size() : blocks.size(); }

    void reset(std::size_t count) {
        blocks.assign(count, {});
        segments.clear();
    }

    void append(std::uint32_t block_index, std::uint64_t offset, std::uint32_t length, int passes, int layer) {
        CodedBlock& block = blocks[block_index];
        const auto index = static_cast<std::uint32_t>(segments.size());
        (block.last_segment == no_index ? block.first_segment : segments[block.last_segment].next) = index;
        block.last_segment = index;
        // Filled in place: copying a struct that was just written field by field stalls the processor.
        Segment& segment = segments.emplace_back();
        segment.offset = offset;
        segment.length = length;
        segment.layer = static_cast<std::uint16_t>(layer);
        segment.first_pass = block.passes;
        segment.passes = static_cast<std::uint16_t>(passes);
        block.passes = static_cast<std::uint16_t>(block.passes + passes);
    }

    /// Adds the blocks of another list, whose bytes lie `shift` further on.
    void append_blocks(const CodedBlocks& other, std::uint64_t shift) {
        const auto first = static_cast<std::uint32_t>(segments.size());
        const auto moved = [first](std::uint32_t index) { return index == no_index ? no_index : first + index; };
        for (auto block = blocks.insert(blocks.end(), other.blocks.begin(), other.blocks.end()); block != blocks.end();
             ++block) {
            block->first_segment = moved(block->first_segment);
            block->last_segment = moved(block->last_segment);
        }
        segments.insert(segments.end(), other.segments.begin(), other.segments.end());
        for (Segment& segment : std::span(segments).subspan(first)) {
            segment.offset += shift;
            segment.next = moved(segment.next);
        }
    }

    /// Ends a block before its first segment that `is_dropped`.
    template <typename IsDropped>
    void drop_segments(CodedBlock& block, IsDropped&& is_dropped) {
        std::uint32_t* link = &block.first_segment;
        block.last_segment = no_index;
        for (; *link != no_index && !is_dropped(segments[*link]); link = &segments[*link].next)
            block.last_segment = *link;
        if (*link != no_index) block.passes = segments[*link].first_pass;
        *link = no_index;
    }
};

}  // namespace pelwave::detail
