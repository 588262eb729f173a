#pragma once

#include <algorithm>
#include <array>

#include "codestream/block_grids.hpp"
#include "codestream/packet_bits.hpp"

namespace pelwave::detail {

/// One tag tree (T.800, B.10.2) for every block grid of some precincts.
class TagTrees {
public:
    static constexpr int infinite = UINT16_MAX;

    explicit TagTrees(const BlockGrids& grids)
        : parents_(grids.node_parents().data()), count_(grids.node_parents().size()) {}

    void reset() { nodes_.assign(count_, {}); }

    /// For writing: gives a leaf its value. Leaves that get none count as infinite.
    void set(std::uint32_t node, int value) {
        for (; node != no_index && nodes_[node].value > value; node = parents_[node]) {
            nodes_[node].value = static_cast<std::uint16_t>(value);
        }
    }

    /// Writes what tells whether a leaf's value is below `threshold`, and if so what it is.
    void write(PacketBitWriter& out, std::uint32_t leaf, int threshold) {
        settle(leaf, threshold, [&](const Node& node, int room) {
            const int rise = std::min(node.value - node.bound, room);
            out.write_zeros(rise, rise < room);
            return rise;
        });
    }

    /// Returns the leaf's value if it is below `threshold`, and else no less than `threshold`.
    int read(PacketBitReader& in, std::uint32_t leaf, int threshold) {
        return settle(leaf, threshold, [&](const Node&, int room) { return in.run_of(false, room); });
    }

    /// For reading: what every value of a leaf's tree is known to reach.
    std::uint16_t& bound_of_tree(std::uint32_t node) {
        while (parents_[node] != no_index) node = parents_[node];
        return nodes_[node].bound;
    }

private:
    struct alignas(8) Node {
        std::uint16_t value = infinite;
        /// What the bits so far have told: the value is at least `bound`, or just that if `known`.
        std::uint16_t bound = 0;
        bool known = false;
    };

    /// Goes up to the first node that has nothing more to tell, and from there down. `code_rise` tells how far a
    /// node's value is above its bound, up to the room that the threshold leaves.
    template <typename CodeRise>
    int settle(std::uint32_t leaf, int threshold, CodeRise&& code_rise) {
        Node* const nodes = nodes_.data();
        std::array<std::uint32_t, 32> path;
        std::size_t depth = 0;
        int bound = 0;
        for (std::uint32_t index = leaf; index != no_index; index = parents_[index]) {
            if (nodes[index].known || nodes[index].bound >= threshold) {
                bound = nodes[index].bound;
                break;
            }
            path[depth++] = index;
        }
        while (depth > 0 && bound < threshold) {
            Node& node = nodes[path[--depth]];
            node.bound = std::max(node.bound, static_cast<std::uint16_t>(bound));
            bound = node.bound + code_rise(node, threshold - node.bound);
            node.bound = static_cast<std::uint16_t>(bound);
            node.known = bound < threshold;
        }
        return bound;
    }

    const std::uint32_t* parents_;
    std::size_t count_;
    std::vector<Node> nodes_;
};

}  // namespace pelwave::detail
