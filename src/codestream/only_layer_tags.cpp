#include "codestream/only_layer_tags.hpp"

#include <algorithm>

namespace pelwave::detail {

bool OnlyLayerTags::assign(const BlockGrids& grids, std::span<const CodedBlock> blocks) {
    // A tree has up to 14 levels, each with a bit in both codes, and a write takes 56 bits.
    constexpr int most_zero_planes = 56 - 2 * 14;
    constexpr std::uint16_t absent = UINT16_MAX;
    const std::vector<std::uint32_t>& parents = grids.node_parents();
    const auto count = static_cast<std::uint32_t>(parents.size());
    // One more node takes what is said of no leaf, and stands above every root.
    nodes_.assign(count + 1, {0, 0, 0, 0, absent, no_index, no_index});
    Node* const nodes = nodes_.data();
    int most = 0;
    for (const BlockGrid& grid : grids.grids()) {
        for (std::uint32_t i = 0; i < grid.block_count(); ++i) {
            const CodedBlock& block = blocks[grid.first_block + i];
            const std::uint32_t leaf = grid.first_node + i, if_absent = block.first_segment == no_index ? no_index : 0;
            nodes[leaf].first_leaf = leaf;
            nodes[leaf].first_included = leaf | if_absent;
            nodes[leaf].zero_planes = static_cast<std::uint16_t>(block.zero_planes | if_absent);
            most = std::max<int>(most, block.zero_planes);
        }
    }
    if (most > most_zero_planes) return false;

    for (std::uint32_t index = 0; index < count; ++index) {
        Node& parent = nodes[std::min(parents[index], count)];
        parent.zero_planes = std::min(parent.zero_planes, nodes[index].zero_planes);
        parent.first_leaf = std::min(parent.first_leaf, nodes[index].first_leaf);
        parent.first_included = std::min(parent.first_included, nodes[index].first_included);
    }
    nodes[count].zero_planes = 0;

    for (std::uint32_t index = 0; index < count; ++index) {
        const Node& node = nodes[index];
        const std::uint16_t above = nodes[std::min(parents[index], count)].zero_planes;
        // Below a node without blocks, nothing more is said.
        Node& first = nodes[node.first_leaf];
        first.inclusion_bits |= (node.zero_planes != absent ? 1U : 0U) << first.inclusion_length;
        first.inclusion_length += above != absent ? 1 : 0;
        Node& included = nodes[std::min(node.first_included, count)];
        included.plane_bits |= std::uint64_t{1} << included.plane_length % 64;
        included.plane_length += node.zero_planes - above + 1;
    }
    return true;
}

}  // namespace pelwave::detail
