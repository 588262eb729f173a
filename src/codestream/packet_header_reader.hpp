#pragma once

#include "codestream/coded_blocks.hpp"
#include "codestream/tag_trees.hpp"

namespace pelwave::detail {

/// Reads the packet headers of some precincts, and keeps what they have told (T.800, B.10; T.814, annex B).
class PacketHeaderReader {
public:
    /// The offset of a segment whose packet's body has not been found yet.
    static constexpr std::uint64_t unplaced = UINT64_MAX;

    explicit PacketHeaderReader(const BlockGrids& grids) : grids_(grids), inclusion_(grids), zero_planes_(grids) {}

    /// Begins anew, as if headers had told that no block comes in so many layers.
    void reset(int empty_layers = 0);

    /// Reads what follows the first bit of a header that is not empty, and appends its segments.
    void read(PacketBitReader& in, std::span<const BlockGrid> grids, int layer, int layers, std::uint8_t style);

    /// Whether the headers have told no more than that no block comes in so many layers.
    bool is_empty_for(int layers) {
        return std::ranges::all_of(
            grids_.grids(), [&](const BlockGrid& grid) { return inclusion_.bound_of_tree(grid.first_node) == layers; });
    }

    CodedBlocks& coded() { return coded_; }

private:
    struct BlockState {
        std::uint8_t length_bits = 3;
        /// Whether a length other than zero has told which coder the block has.
        bool has_bytes = false;
    };

    /// What one packet brings of one block.
    struct Contribution {
        std::uint32_t block;
        int passes;
        int layer;
        std::uint8_t style;
    };

    PacketBitReader read_grid(PacketBitReader in, BlockGrid grid, int layer, std::uint8_t style);
    PacketBitReader read_only_layer(PacketBitReader in, BlockGrid grid, std::uint8_t style);
    PacketBitReader read_first_passes(PacketBitReader in, std::uint32_t block, std::uint8_t style);
    void read_passes(PacketBitReader& in, std::uint32_t block, int layer, std::uint8_t style);
    void read_lengths(PacketBitReader& in, Contribution rest);
    void read_first_ht_length(PacketBitReader& in, Contribution& rest);
    std::uint32_t read_length(PacketBitReader& in, std::uint32_t block, int passes);

    const BlockGrids& grids_;
    TagTrees inclusion_;
    TagTrees zero_planes_;
    std::vector<BlockState> states_;
    /// For each column of a grid, the row up to which it is known to have no blocks.
    std::vector<std::uint32_t> absent_until_;
    std::vector<RowOfNodes::Node> told_nodes_;
    CodedBlocks coded_;
};

}  // namespace pelwave::detail
