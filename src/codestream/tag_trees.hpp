#pragma once

#include <algorithm>
#include <array>

#include "codestream/layout.hpp"
#include "codestream/packet_bits.hpp"

namespace pelwave::detail {

/// One tag tree (T.800, B.10.2) for every block grid of a layout.
class TagTrees {
public:
    static constexpr int infinite = UINT16_MAX;

    explicit TagTrees(const Layout& layout) : parents_(layout.node_parents().data()), count_(layout.node_parents().size()) {}

    void reset() { nodes_.assign(count_, {}); }

    /// For writing: gives a leaf its value. Leaves that get none count as infinite.
    void set(std::uint32_t node, int value) {
        for (; node != no_index && nodes_[node].value > value; node = parents_[node]) {
            nodes_[node].value = static_cast<std::uint16_t>(value);
        }
    }

    /// Writes what tells whether a leaf's value is below `threshold`, and if so what it is.
    void write(PacketBitWriter& out, std::uint32_t leaf, int threshold) {
        settle(leaf, threshold, [&](const Node& node, int bound) {
            out.write(node.value == bound ? 1 : 0, 1);
            return node.value == bound;
        });
    }

    /// Returns the leaf's value if it is below `threshold`, and else no less than `threshold`.
    int read(PacketBitReader& in, std::uint32_t leaf, int threshold) {
        return settle(leaf, threshold, [&](const Node&, int) { return in.bit(); });
    }

private:
    struct Node {
        std::uint16_t value = infinite;
        /// What the bits so far have told: the value is at least `bound`, or just that if `known`.
        std::uint16_t bound = 0;
        bool known = false;
    };

    /// Goes up to the first node that has nothing more to tell, and from there down, one `is_value` for each bit.
    template <typename IsValue>
    int settle(std::uint32_t leaf, int threshold, IsValue&& is_value) {
        std::array<std::uint32_t, 32> path;
        std::size_t depth = 0;
        std::uint32_t index = leaf;
        for (; index != no_index && !nodes_[index].known && nodes_[index].bound < threshold; index = parents_[index]) {
            path[depth++] = index;
        }
        int bound = index == no_index ? 0 : nodes_[index].bound;
        while (depth > 0 && bound < threshold) {
            Node& node = nodes_[path[--depth]];
            bound = std::max<int>(bound, node.bound);
            while (bound < threshold && !is_value(node, bound)) ++bound;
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
