#pragma once

#include <array>
#include <utility>
#include <vector>

#include "codestream/tag_trees.hpp"

namespace pelwave::detail {

/// Writes both tag trees (T.800, B.10.2) of a grid that has only one layer. Each node then speaks once, and one tree
/// serves as both: a node has the least zero bit-planes below it, or is absent.
class OnlyLayerTags {
public:
    using Node = std::uint16_t;
    static constexpr Node absent = 0x7FFF;

    /// Bits that are still to be written. They are few, so that a block's own can share their write.
    struct Tags {
        static constexpr int most_bits = 24;
        std::uint64_t bits;
        int count;
    };

    /// `leaf_of(index)` gives a block's zero bit-planes, or `absent`.
    template <typename LeafOf>
    void assign(const BlockGrid& grid, LeafOf leaf_of) {
        const std::uint32_t count = grid.block_count();
        // A level has at most half the nodes of the one below, rounded up.
        nodes_.resize(std::max(nodes_.size(), std::size_t{2} * count + levels_.size()));
        Node* const leaves = nodes_.data();
        for (std::uint32_t index = 0; index < count; ++index) leaves[index] = leaf_of(index);
        levels_[0] = {leaves, grid.columns, grid.rows};
        int level = 0;
        for (; levels_[level].count() > 1; ++level) levels_[level + 1] = parents_of(levels_[level]);
        root_side_ = 1U << level;
        // A node above the root, with the value 0, ends every walk upwards.
        levels_[level + 1] = {levels_[level].nodes + 1, 1, 1};
        levels_[level + 1].nodes[0] = told;
    }

    /// Goes through the blocks in order. For an included one, `write_block(index, tags)` writes those and its passes.
    template <typename WriteBlock>
    void write(PacketBitWriter& out, WriteBlock write_block) {
        const auto [leaves, columns, rows] = levels_[0];
        const std::uint32_t root_side = root_side_;
        for (std::uint32_t row = 0, index = 0; row < rows; ++row) {
            const Node* const parents = &node_at(1, 0, row);
            for (std::uint32_t column = 0; column < columns; ++column, ++index) {
                const Leaf leaf{column, row, nodes_first_at(column, row, root_side), leaves[index],
                                parents[column / 2]};
                if (leaf.own == absent) {
                    write_absent(out, leaf);
                } else {
                    write_block(index, tell_included(out, leaf));
                }
            }
        }
    }

private:
    /// Set in a node whose zero bit-planes have been written.
    static constexpr Node told = 0x8000;

    struct Leaf {
        std::uint32_t column, row;
        /// As from `nodes_first_at`. Each of those nodes tells here whether it has a block.
        int firsts;
        Node own, parent;
    };

    struct Level {
        Node* nodes;
        std::uint32_t columns, rows;

        [[nodiscard]] std::size_t count() const { return std::size_t{columns} * rows; }
    };

    /// The nodes that have a block say so, and then only the highest without one.
    void write_absent(PacketBitWriter& out, const Leaf& leaf) {
        int absent_nodes = 1;
        if (leaf.parent == absent) {
            absent_nodes = 2;
            while (absent_nodes <= leaf.firsts && node_at(absent_nodes, leaf.column, leaf.row) == absent)
                ++absent_nodes;
        }
        const int ones = leaf.firsts - absent_nodes;
        if (ones >= 0) out.write((2ULL << ones) - 2, ones + 1);
    }

    /// Each node that has not yet told its zero bit-planes adds so many zeros to its parent's, and a one.
    Tags tell_included(PacketBitWriter& out, const Leaf& leaf) {
        Tags tags{(1U << leaf.firsts) - 1, leaf.firsts};
        int above = leaf.parent & ~told;
        const auto tell = [&](int value) {
            const int zeros = value - std::exchange(above, value);
            if (tags.count + zeros < Tags::most_bits) [[likely]] {
                tags = {tags.bits << (zeros + 1) | 1, tags.count + zeros + 1};
                return;
            }
            out.write(tags.bits, tags.count);
            if (zeros > 0) out.write_zeros(zeros, false);
            tags = {1, 1};
        };
        if ((leaf.parent & told) == 0) {
            int level = 2;
            while ((node_at(level, leaf.column, leaf.row) & told) == 0) ++level;
            above = node_at(level, leaf.column, leaf.row) & ~told;
            while (--level > 0) {
                Node& node = node_at(level, leaf.column, leaf.row);
                tell(node);
                node |= told;
            }
        }
        tell(leaf.own);
        return tags;
    }

    /// They follow their children in memory.
    static Level parents_of(const Level& children) {
        const auto [nodes, columns, rows] = children;
        const Level parents{nodes + children.count(), divide_up(columns, 2), divide_up(rows, 2)};
        Node* next = parents.nodes;
        for (std::uint32_t row = 0; row < rows; row += 2) {
            const Node* const upper = nodes + std::size_t{row} * columns;
            const Node* const lower = row + 1 < rows ? upper + columns : upper;
            for (std::size_t left = 0; left + 1 < columns; left += 2)
                *next++ = std::min(std::min(upper[left], upper[left + 1]), std::min(lower[left], lower[left + 1]));
            if (columns % 2 == 1) *next++ = std::min(upper[columns - 1], lower[columns - 1]);
        }
        return parents;
    }

    Node& node_at(int level, std::uint32_t column, std::uint32_t row) {
        return levels_[level].nodes[(row >> level) * levels_[level].columns + (column >> level)];
    }

    std::vector<Node> nodes_;
    std::array<Level, 32> levels_{};
    std::uint32_t root_side_ = 1;
};

}  // namespace pelwave::detail
