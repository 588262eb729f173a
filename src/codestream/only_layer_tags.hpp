#pragma once

#include <span>
#include <vector>

#include "codestream/coded_blocks.hpp"

namespace pelwave::detail {

/// What both tag trees (T.800, B.10.2) say before each block's passes, where there is only one layer. Each node then
/// speaks once, before a leaf that is known in advance, so two sweeps over the nodes replace the walks from each leaf.
class OnlyLayerTags {
public:
    struct Code {
        std::uint64_t bits;
        int length;
    };

    /// Returns false if a block has too many zero bit-planes for a code to fit in one write.
    bool assign(const BlockGrids& grids, std::span<const CodedBlock> blocks);

    /// The inclusion tree's bits, and then those of the zero bit-planes.
    [[nodiscard]] Code of_leaf(std::uint32_t leaf) const {
        const Node& node = nodes_[leaf];
        return {std::uint64_t{node.inclusion_bits} << node.plane_length | node.plane_bits,
                node.inclusion_length + node.plane_length};
    }

private:
    struct Node {
        /// The codes of a leaf, which grow upwards with each node that speaks before it.
        std::uint64_t plane_bits;
        std::uint32_t inclusion_bits;
        std::uint8_t plane_length, inclusion_length;
        /// The least below the node.
        std::uint16_t zero_planes;
        /// In raster order. A node without an included block has `no_index` for the second.
        std::uint32_t first_leaf, first_included;
    };

    std::vector<Node> nodes_;
};

}  // namespace pelwave::detail
