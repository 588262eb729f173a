#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "codestream/block_grids.hpp"
#include "codestream/packet_bits.hpp"

namespace pelwave::detail {

/// How many nodes have this leaf as their first in raster order, itself among them. `root_side` is a power of two.
constexpr int nodes_first_at(std::uint32_t column, std::uint32_t row, std::uint32_t root_side) {
    return std::countr_zero(column | row | root_side) + 1;
}

/// One tag tree (T.800, B.10.2) for every block grid of some precincts.
class TagTrees {
public:
    static constexpr int infinite = UINT16_MAX;

    explicit TagTrees(const BlockGrids& grids)
        : parents_(grids.node_parents().data()), count_(grids.node_parents().size()) {}

    void reset() {
        nodes_.resize(count_);
        if (count_ > 0) std::memset(nodes_.data(), 0, count_ * sizeof(Node));
    }

    /// For writing: gives a leaf its value. Leaves that get none count as infinite.
    void set(std::uint32_t node, int value) {
        for (; node != no_index && nodes_[node].value() > value; node = parents_[node]) {
            nodes_[node].below_infinite = static_cast<std::uint16_t>(infinite - value);
        }
    }

    /// Writes what tells whether a leaf's value is below `threshold`, and if so what it is.
    void write(PacketBitWriter& out, std::uint32_t leaf, int threshold) {
        settle(leaf, threshold, [&](const Node& node, int bound) {
            const int value = std::min(node.value(), threshold);
            out.write_zeros(value - bound, value < threshold);
            return value;
        });
    }

    /// Returns the leaf's value if it is below `threshold`, and else no less than `threshold`.
    int read(PacketBitReader& in, std::uint32_t leaf, int threshold) {
        return settle(leaf, threshold,
                      [&](const Node&, int bound) { return bound + in.run_of(false, threshold - bound); });
    }

    /// For reading: what every value of a leaf's tree is known to reach.
    std::uint16_t& bound_of_tree(std::uint32_t node) {
        while (parents_[node] != no_index) node = parents_[node];
        return nodes_[node].bound;
    }

private:
    /// A new one is all zeros.
    struct alignas(8) Node {
        std::uint16_t below_infinite;
        /// What the bits so far have told: the value is at least `bound`, or just that if `known`.
        std::uint16_t bound;
        bool known;

        [[nodiscard]] int value() const { return infinite - below_infinite; }
        [[nodiscard]] bool is_settled(int threshold) const { return known || bound >= threshold; }
    };

    /// Goes up to the first node that has nothing more to tell, and from there down. `code_value` tells how far a
    /// node's value goes from a bound towards the threshold.
    template <typename CodeValue>
    int settle(std::uint32_t leaf, int threshold, CodeValue&& code_value) {
        Node* const nodes = nodes_.data();
        std::array<Node*, 32> path;
        Node** next = path.data();
        int bound = 0;
        for (std::uint32_t index = parents_[leaf]; index != no_index; index = parents_[index]) {
            if (nodes[index].is_settled(threshold)) {
                bound = nodes[index].bound;
                break;
            }
            *next++ = nodes + index;
        }
        // A leaf is asked only while it is not known, and once for each threshold.
        const auto step_to = [&](Node& node) {
            if (bound >= threshold) return;
            bound = code_value(node, std::max<int>(node.bound, bound));
            node.bound = static_cast<std::uint16_t>(bound);
            node.known = bound < threshold;
        };
        while (next != path.data()) step_to(**--next);
        step_to(nodes[leaf]);
        return bound;
    }

    const std::uint32_t* parents_;
    std::size_t count_;
    std::vector<Node> nodes_;
};

/// Reads a tag tree whose leaves are asked in raster order, each once and to its end. So it keeps only the nodes above
/// the present row, as a heap: the leaves would have the numbers from `root_side` on, and 0 stands above the root.
class RowOfNodes {
public:
    struct Node {
        /// Its value holds for the rows before this one.
        std::uint32_t end_row;
        int value;
    };

    /// `root_side` is a power of two, in leaves.
    RowOfNodes(std::vector<Node>& memory, std::uint32_t root_side) : root_side_(root_side) {
        memory.assign(root_side, {0, 0});
        nodes_ = memory.data();
        nodes_[0].end_row = UINT32_MAX;
    }

    /// Returns the leaf's value, or `most` if it is no less.
    int read(PacketBitReader& in, std::uint32_t column, std::uint32_t row, int most) {
        const std::uint32_t leaf = root_side_ + column;
        int level = 1;
        while (nodes_[leaf >> level].end_row <= row) ++level;
        int value = nodes_[leaf >> level].value;
        while (--level > 0) {
            value += in.zeros_before_one(most - value);
            nodes_[leaf >> level] = {((row >> level) + 1) << level, value};
        }
        return value + in.zeros_before_one(most - value);
    }

private:
    Node* nodes_;
    std::uint32_t root_side_;
};

}  // namespace pelwave::detail
