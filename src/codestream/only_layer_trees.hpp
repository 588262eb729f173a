#pragma once

#include "codestream/coded_blocks.hpp"
#include "codestream/packet_bits.hpp"

namespace pelwave::detail {

/// Both tag trees of one grid in a codestream of one layer, where a block's bits follow from one walk upwards.
/// It writes what two TagTrees would in a third of the time, most of a large HT frame's latency.
class OnlyLayerTrees {
public:
    /// A block's bits must fit in one word.
    static constexpr int most_zero_planes = 28;

    void start(const BlockGrids& grids, const BlockGrid& grid, std::span<const CodedBlock> blocks) {
        parents_ = grids.node_parents().data() + grid.first_node;
        first_node_ = grid.first_node;
        depth_ = bit_length(std::max(grid.columns, grid.rows) - 1);
        root_ = 0;
        while (parents_[root_] != no_index) root_ = parent_of(root_);

        nodes_.resize(root_ + 1);
        std::uint16_t* const nodes = nodes_.data();
        std::ranges::transform(blocks, nodes, [](const CodedBlock& block) {
            return block.first_segment == no_index ? absent : block.zero_planes;
        });
        std::fill(nodes + blocks.size(), nodes + root_ + 1, absent);
        for (std::uint32_t node = 0; node < root_; ++node) {
            nodes[parent_of(node)] = std::min(nodes[parent_of(node)], nodes[node]);
        }
    }

    /// For each leaf in raster order. Returns whether its block is included.
    bool write(PacketBitWriter& out, std::uint32_t leaf, std::uint32_t column, std::uint32_t row) {
        // The leaf is the first below so many nodes, itself among them. Each tells whether it has a block.
        const int firsts = std::countr_zero(column | row | 1U << depth_) + 1;
        if (nodes_[leaf] == absent) {
            write_absence(out, leaf, firsts);
            return false;
        }
        write_presence(out, leaf, firsts);
        return true;
    }

private:
    static constexpr std::uint16_t absent = 0x7FFF;
    /// Marks a node whose value has been written.
    static constexpr std::uint16_t told = 0x8000;

    [[nodiscard]] std::uint32_t parent_of(std::uint32_t node) const { return parents_[node] - first_node_; }

    /// Only the highest node without a block says so.
    void write_absence(PacketBitWriter& out, std::uint32_t node, int firsts) const {
        for (; firsts > 0 && node != root_ && nodes_[parent_of(node)] == absent; --firsts) node = parent_of(node);
        if (firsts > 0) out.write((1U << firsts) - 2, firsts);
    }

    /// After the ones, each node that has not told yet gives a zero for each plane above its parent's, and a one.
    void write_presence(PacketBitWriter& out, std::uint32_t node, int firsts) {
        std::uint16_t* const nodes = nodes_.data();
        std::uint64_t bits = 0;
        int length = 0;
        for (int value = nodes[node]; value < told;) {
            nodes[node] |= told;
            const int above = node == root_ ? told : nodes[node = parent_of(node)];
            bits |= std::uint64_t{1} << length;
            length += 1 + value - (above & ~told);
            value = above;
        }
        out.write(((std::uint64_t{1} << firsts) - 1) << length | bits, firsts + length);
    }

    const std::uint32_t* parents_ = nullptr;
    std::uint32_t first_node_ = 0;
    std::uint32_t root_ = 0;
    int depth_ = 0;
    /// The fewest zero planes of any block below.
    std::vector<std::uint16_t> nodes_;
};

}  // namespace pelwave::detail
