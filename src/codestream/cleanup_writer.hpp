#pragma once

#include <array>

#include "codestream/coded_blocks.hpp"
#include "codestream/packet_bits.hpp"
#include "codestream/piece.h"

namespace pelwave::detail {

/// Writes a grid's part of its one packet straight from the lengths of `Cleanups`. The general way takes five times
/// as long, which is more than all the kernels of a large HT frame.
class CleanupWriter {
public:
    /// Appends the pieces of the body, whose `to` is not set, and returns its length.
    std::uint64_t write(PacketBitWriter& writer, const BlockGrid& grid, const Cleanups& cleanups,
                        std::size_t first_block, std::vector<Piece>& body);

private:
    enum class Node : std::uint8_t { absent, present, told };

    struct Level {
        Node* nodes;
        std::uint32_t columns;
    };

    void build_tree(const BlockGrid& grid, const std::uint16_t* lengths);
    Node& node_at(int level, std::uint32_t column, std::uint32_t row) {
        return levels_[level].nodes[(row >> level) * levels_[level].columns + (column >> level)];
    }
    void write_absent(PacketBitWriter& out, std::uint32_t column, std::uint32_t row, int firsts);
    int tell_nodes(std::uint32_t column, std::uint32_t row);

    /// One tree serves as both tag trees, since all blocks that are present have the same zero planes.
    std::vector<Node> nodes_;
    std::array<Level, 32> levels_{};
    int depth_ = 0;
};

}  // namespace pelwave::detail
