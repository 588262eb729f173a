#include "codestream/cleanup_writer.hpp"

#include <numeric>
#include <utility>

namespace pelwave::detail {

namespace {

std::uint64_t ones(int count) {
    return (std::uint64_t{1} << count) - 1;
}

std::uint64_t append_runs(std::span<const std::uint16_t> lengths, std::size_t first_block, std::vector<Piece>& body) {
    std::uint64_t all = 0;
    for (std::size_t first = 0; first < lengths.size(); first += blocks_in_piece) {
        const auto run = lengths.subspan(first, std::min<std::size_t>(blocks_in_piece, lengths.size() - first));
        const std::uint32_t length = std::accumulate(run.begin(), run.end(), 0U);
        if (length > 0) body.push_back({first_block + first, 0, length, 0, static_cast<std::uint16_t>(run.size())});
        all += length;
    }
    return all;
}

}  // namespace

void CleanupWriter::build_tree(const BlockGrid& grid, const std::uint16_t* lengths) {
    depth_ = bit_length(std::max(grid.columns, grid.rows) - 1);
    nodes_.assign(std::size_t{2} * grid.block_count() + 32, Node::absent);
    Node* next = nodes_.data();
    for (int level = 1; level <= depth_; ++level) {
        levels_[level] = {next, static_cast<std::uint32_t>(shift_up(grid.columns, level))};
        next += levels_[level].columns * shift_up(grid.rows, level);
    }
    const auto mark_parents = [&](int level, const auto* children, std::uint32_t columns, std::int64_t rows) {
        for (std::uint32_t row = 0; row < rows; ++row, children += columns) {
            Node* const parents = levels_[level].nodes + std::size_t{row / 2} * levels_[level].columns;
            for (std::uint32_t column = 0; column < columns; column += 2) {
                const int any = static_cast<int>(parents[column / 2]) | static_cast<int>(children[column]) |
                                static_cast<int>(children[std::min(column + 1, columns - 1)]);
                parents[column / 2] = any != 0 ? Node::present : Node::absent;
            }
        }
    };
    if (depth_ > 0) mark_parents(1, lengths, grid.columns, grid.rows);
    for (int level = 1; level < depth_; ++level) {
        mark_parents(level + 1, levels_[level].nodes, levels_[level].columns, shift_up(grid.rows, level));
    }
}

/// Only the highest node without a block says so.
void CleanupWriter::write_absent(PacketBitWriter& out, std::uint32_t column, std::uint32_t row, int firsts) {
    int level = 0;
    while (level < firsts && level < depth_ && node_at(level + 1, column, row) == Node::absent) ++level;
    if (level < firsts) out.write(ones(firsts - level) - 1, firsts - level);
}

/// Returns how many nodes, the leaf among them, have not yet told their zero planes.
int CleanupWriter::tell_nodes(std::uint32_t column, std::uint32_t row) {
    int level = 1;
    while (level <= depth_ && std::exchange(node_at(level, column, row), Node::told) != Node::told) ++level;
    return level;
}

[[gnu::flatten]] std::uint64_t CleanupWriter::write(PacketBitWriter& writer, const BlockGrid& grid,
                                                    const Cleanups& cleanups, std::size_t first_block,
                                                    std::vector<Piece>& body) {
    first_block += grid.first_block;
    const std::span<const std::uint16_t> lengths = cleanups.lengths.subspan(first_block, grid.block_count());
    const bool is_full = std::ranges::count(lengths, 0) == 0;
    if (!is_full) build_tree(grid, lengths.data());
    const std::uint32_t root = std::bit_ceil(std::max(grid.columns, grid.rows));

    PacketBitWriter out = writer;
    const std::uint16_t* next = lengths.data();
    bool has_told_root = false;
    for (std::uint32_t row = 0, rows = grid.rows, columns = grid.columns; row < rows; ++row) {
        for (std::uint32_t column = 0; column < columns; ++column) {
            // The leaf is the first below so many nodes, itself among them. Each tells whether it has a block.
            const int firsts = std::countr_zero(column | row | root) + 1;
            const std::uint32_t length = *next++;
            if (length == 0) {
                write_absent(out, column, row, firsts);
                continue;
            }
            int tree_ones = firsts + (is_full ? firsts : tell_nodes(column, row));
            if (!std::exchange(has_told_root, true)) [[unlikely]] {
                out.write(ones(firsts), firsts);
                out.write_zeros(cleanups.zero_planes[first_block], true);
                tree_ones -= firsts + 1;
            }
            // A zero for one pass, a one for each bit that the length has above three, a zero, and the length.
            // With at most 2^13 blocks to a side and 2^15 bytes to a block, all fits in one write.
            const int more_bits = bit_length(length >> 3 << 1 | 1) - 1;
            out.write((ones(tree_ones) << (more_bits + 1) | ones(more_bits)) << (more_bits + 4) | length,
                      tree_ones + 2 * more_bits + 5);
        }
    }
    writer = out;
    return append_runs(lengths, first_block, body);
}

}  // namespace pelwave::detail
