#pragma once

#include "codestream/coded_blocks.hpp"
#include "codestream/only_layer_tags.hpp"
#include "codestream/piece.h"
#include "codestream/tag_trees.hpp"

namespace pelwave::detail {

/// Writes packet headers for any layers and segments, but not for MIXED streams.
class PacketWriter {
public:
    explicit PacketWriter(const Layout& layout) : layout_(layout), inclusion_(layout), zero_planes_(layout) {}

    /// Begins a codestream of the blocks from `first_block` on. They must last until its last packet is written.
    void start(const CodedBlocks& coded, std::size_t first_block = 0);

    /// Appends a packet's header to `out`, and the pieces of its body to `body`, without their places. Returns the
    /// body's length.
    std::uint64_t write(const Precinct& precinct, int layer, ByteVector& out, std::vector<Piece>& body);

private:
    struct BlockState {
        std::uint32_t next_segment;
        int length_bits = 3;
    };

    [[nodiscard]] bool in_layer(std::uint32_t segment, int layer) const {
        return segment != no_index && segments_[segment].layer == layer;
    }
    [[nodiscard]] bool has_segment(std::uint32_t block, int layer) const;
    [[nodiscard]] bool has_segments(const Precinct& precinct, int layer) const;
    std::uint64_t write_only_layer(PacketBitWriter& writer, const BlockGrid& grid, std::vector<Piece>& body);
    std::uint64_t write_grid(PacketBitWriter& writer, const BlockGrid& grid, int layer, std::vector<Piece>& body);
    std::uint64_t write_lengths(PacketBitWriter& out, BlockState& state, int layer, std::vector<Piece>& body);

    const Layout& layout_;
    std::span<const CodedBlock> blocks_;
    std::span<const Segment> segments_;
    std::optional<Cleanups> cleanups_;
    std::size_t first_block_ = 0;
    bool has_only_layer_ = false;
    OnlyLayerTags only_layer_;
    TagTrees inclusion_;
    TagTrees zero_planes_;
    std::vector<BlockState> states_;
    ByteVector plain_bits_;
};

}  // namespace pelwave::detail
