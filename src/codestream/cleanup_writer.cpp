#include "codestream/cleanup_writer.hpp"

#include <numeric>

#include "support/bit_instructions.hpp"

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

/// A zero for one pass, a one for each bit that the length has above three, a zero, and the length.
/// With at most 2^13 blocks to a side and 2^15 bytes to a block, all fits in one write.
void write_block(PacketBitWriter& out, OnlyLayerTags::Tags tags, std::uint32_t length) {
    const int more_bits = bit_length(length >> 3 << 1 | 1) - 1;
    out.write((tags.bits << (more_bits + 1) | ones(more_bits)) << (more_bits + 4) | length,
              tags.count + 2 * more_bits + 5);
}

/// Where every block is there, no tree is needed: below the root, every node writes just a one for each of the two.
PacketBitWriter write_full_grid(PacketBitWriter out, const BlockGrid& grid, const std::uint16_t* lengths,
                                int zero_planes) {
    const std::uint32_t root_side = std::bit_ceil(std::max(grid.columns, grid.rows));
    const int levels = nodes_first_at(0, 0, root_side);
    out.write(ones(levels), levels);
    out.write_zeros(zero_planes, true);
    write_block(out, {ones(levels - 1), levels - 1}, *lengths++);
    for (std::uint32_t row = 0, rows = grid.rows, columns = grid.columns; row < rows; ++row) {
        for (std::uint32_t column = row == 0 ? 1 : 0; column < columns; ++column) {
            const int count = 2 * nodes_first_at(column, row, root_side);
            write_block(out, {ones(count), count}, *lengths++);
        }
    }
    return out;
}

PacketBitWriter write_sparse_grid(PacketBitWriter out, OnlyLayerTags& tags, const BlockGrid& grid,
                                  const std::uint16_t* lengths, OnlyLayerTags::Node zero_planes) {
    tags.assign(grid, [=](std::uint32_t index) { return lengths[index] == 0 ? OnlyLayerTags::absent : zero_planes; });
    tags.write(out, [&](std::uint32_t index, OnlyLayerTags::Tags own) { write_block(out, own, lengths[index]); });
    return out;
}

}  // namespace

std::uint64_t write_cleanups(PacketBitWriter& out, OnlyLayerTags& tags, const BlockGrid& grid, const Cleanups& cleanups,
                             std::size_t first_block, std::vector<Piece>& body) {
    first_block += grid.first_block;
    const std::span<const std::uint16_t> lengths = cleanups.lengths.subspan(first_block, grid.block_count());
    const std::uint8_t zero_planes = cleanups.zero_planes[first_block];
    if (std::ranges::count(lengths, 0) == 0) {
        out = with_bit_instructions([&] { return write_full_grid(out, grid, lengths.data(), zero_planes); });
    } else {
        out = with_bit_instructions([&] { return write_sparse_grid(out, tags, grid, lengths.data(), zero_planes); });
    }
    return append_runs(lengths, first_block, body);
}

}  // namespace pelwave::detail
