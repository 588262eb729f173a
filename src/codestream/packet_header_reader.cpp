#include "codestream/packet_header_reader.hpp"

#include "codestream/pass_counts.hpp"
#include "support/bit_instructions.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// Guard bits, exponent and ROI shift together allow no more.
constexpr int most_planes = 7 + 31 + 255;

[[noreturn, gnu::noinline]] void refuse_header(const char* fault) {
    fail(ErrorKind::corrupt, "corrupt: a packet header {}", fault);
}

/// What the next bits say if they are of a block's first and only segment, as nearly all are.
struct LoneSegment {
    /// More than a reader holds, if they are not.
    int header_bits = 64;
    std::uint32_t length = 0;
    std::uint16_t passes = 0;
};

/// An HT block with just its cleanup pass.
LoneSegment peek_lone_cleanup(const PacketBitReader& in) {
    const std::uint64_t bits = in.peek();
    const int more_bits = std::countl_zero(~(bits << 1) | std::uint64_t{1} << 34);
    const auto length = static_cast<std::uint32_t>(bits << (more_bits + 2) >> (61 - more_bits));
    if (bits >> 63 != 0 || length < 2) return {};
    return {2 * more_bits + 5, length, 1};
}

/// A Part 1 block without terminations, and with up to 36 passes.
LoneSegment peek_lone_segment(const PacketBitReader& in) {
    const auto [passes, count_bits] = peek_pass_count(in);
    if (passes == 0) return {};
    const std::uint64_t rest = in.peek() << count_bits;
    const int more_bits = std::countl_zero(~rest | std::uint64_t{1} << 34);
    const int length_bits = 3 + more_bits + floor_log2(passes);
    return {count_bits + more_bits + 1 + length_bits,
            static_cast<std::uint32_t>(rest << (more_bits + 1) >> (64 - length_bits)), passes};
}

/// How many passes, from pass `first` on, may share a length field.
int passes_to_termination(const CodedBlock& block, std::uint8_t style) {
    const int first = block.passes;
    if (block.is_ht) return first % 3 == 1 ? 2 : 1;
    if ((style & block_style::terminate_each_pass) != 0) return 1;
    if ((style & block_style::bypass) == 0) return 3 * most_planes;
    if (first < 10) return 10 - first;
    return first % 3 == 1 ? 2 : 1;
}

}  // namespace

void PacketHeaderReader::reset(int empty_layers) {
    inclusion_.reset();
    zero_planes_.reset();
    states_.assign(grids_.block_count(), {});
    coded_.reset(grids_.block_count());
    if (empty_layers == 0) return;
    for (const BlockGrid& grid : grids_.grids()) {
        inclusion_.bound_of_tree(grid.first_node) = static_cast<std::uint16_t>(empty_layers);
    }
}

void PacketHeaderReader::read(PacketBitReader& in, std::span<const BlockGrid> grids, int layer, int layers,
                              std::uint8_t style) {
    with_bit_instructions([&] {
        PacketBitReader own = in;
        for (const BlockGrid& grid : grids)
            own = layers == 1 ? read_only_layer(own, grid, style) : read_grid(own, grid, layer, style);
        in = own;
    });
}

PacketBitReader PacketHeaderReader::read_grid(PacketBitReader in, BlockGrid grid, int layer, std::uint8_t style) {
    for (std::uint32_t i = 0; i < grid.block_count(); ++i) {
        const std::uint32_t index = grid.first_block + i;
        CodedBlock& block = coded_.blocks[index];
        in.read_ahead();
        if (block.passes > 0) {
            if (!in.bit()) continue;
        } else {
            if (inclusion_.read(in, grid.first_node + i, layer + 1) > layer) {
                if (i == 0 && inclusion_.bound_of_tree(grid.first_node) > layer) break;
                continue;
            }
            block.zero_planes = static_cast<std::uint16_t>(zero_planes_.read(in, grid.first_node + i, most_planes));
        }
        read_passes(in, index, layer, style);
    }
    return in;
}

/// With no layer to follow, inclusion needs no tree: a node tells all at its first leaf.
PacketBitReader PacketHeaderReader::read_only_layer(PacketBitReader in, BlockGrid grid, std::uint8_t style) {
    const bool is_ht = (style & (block_style::ht | block_style::mixed)) == block_style::ht;
    const bool has_one_segment =
        (style & (block_style::ht | block_style::bypass | block_style::terminate_each_pass)) == 0;
    const std::uint32_t root = std::bit_ceil(std::max(grid.columns, grid.rows));
    absent_until_.assign(grid.columns, 0);
    std::uint32_t* const absent_until = absent_until_.data();
    RowOfNodes zero_planes(told_nodes_, root);
    for (std::uint32_t row = 0; row < grid.rows; ++row) {
        for (std::uint32_t column = 0; column < grid.columns; ++column) {
            if (row < absent_until[column]) continue;
            in.read_ahead();
            const int firsts = nodes_first_at(column, row, root);
            if (const int present = in.ones_up_to(firsts); present < firsts) {
                const std::uint32_t side = 1U << (firsts - 1 - present);
                if (side == root) return in;
                std::fill_n(absent_until + column, std::min(side, grid.columns - column), row + side);
                continue;
            }
            const std::uint32_t block = grid.first_block + row * grid.columns + column;
            const int zeros = zero_planes.read(in, column, row, most_planes);
            const LoneSegment lone = is_ht ? peek_lone_cleanup(in) : peek_lone_segment(in);
            if (lone.header_bits > in.held() || zeros >= most_planes / 2 || !(is_ht || has_one_segment)) [[unlikely]] {
                coded_.blocks[block].zero_planes = static_cast<std::uint16_t>(zeros);
                in = read_first_passes(in, block, style);
                continue;
            }
            in.drop(lone.header_bits);
            coded_.blocks[block] = {.zero_planes = static_cast<std::uint16_t>(zeros), .is_ht = is_ht};
            coded_.append(block, unplaced, lone.length, lone.passes, 0);
        }
    }
    return in;
}

[[gnu::noinline, gnu::flatten]] PacketBitReader PacketHeaderReader::read_first_passes(PacketBitReader in,
                                                                                      std::uint32_t block,
                                                                                      std::uint8_t style) {
    in.read_ahead();
    read_passes(in, block, 0, style);
    return in;
}

void PacketHeaderReader::read_passes(PacketBitReader& in, std::uint32_t block, int layer, std::uint8_t style) {
    const int passes = read_pass_count(in);
    if (coded_.blocks[block].zero_planes + (coded_.blocks[block].passes + passes) / 3 >= most_planes) {
        refuse_header("gives a code-block more bit-planes than any can have");
    }
    states_[block].length_bits += in.run_of(true, 33);
    read_lengths(in, {block, passes, layer, style});
}

std::uint32_t PacketHeaderReader::read_length(PacketBitReader& in, std::uint32_t block, int passes) {
    const int bits = states_[block].length_bits + floor_log2(passes);
    if (bits > 32) refuse_header("has a length of more than 32 bits");
    return in.read(bits);
}

void PacketHeaderReader::read_lengths(PacketBitReader& in, Contribution rest) {
    if ((rest.style & block_style::ht) != 0 && !states_[rest.block].has_bytes) read_first_ht_length(in, rest);
    while (rest.passes > 0) {
        const int passes = std::min(rest.passes, passes_to_termination(coded_.blocks[rest.block], rest.style));
        coded_.append(rest.block, unplaced, read_length(in, rest.block, passes), passes, rest.layer);
        rest.passes -= passes;
    }
}

/// Until a block has bytes, its passes may be placeholders, or in a MIXED stream those of the Part 1 coder.
void PacketHeaderReader::read_first_ht_length(PacketBitReader& in, Contribution& rest) {
    CodedBlock& block = coded_.blocks[rest.block];
    BlockState& state = states_[rest.block];
    const bool mixed = (rest.style & block_style::mixed) != 0;
    const int through_cleanup = rest.passes - (block.passes + rest.passes - 1) % 3;

    int passes = through_cleanup > 0 ? through_cleanup : rest.passes;
    std::uint64_t length = read_length(in, rest.block, passes);
    const bool has_spare_bit = state.length_bits > 3 && bit_length(length) < state.length_bits + floor_log2(passes);
    block.is_ht = through_cleanup > 0 && length >= 2 && (!mixed || has_spare_bit);
    if (!block.is_ht) {
        const int more_bits = floor_log2(rest.passes) - floor_log2(passes);
        length = length << more_bits | in.read(more_bits);
        passes = rest.passes;
        if (length > (mixed ? UINT32_MAX : 0)) {
            refuse_header("gives an HT block bytes but no cleanup segment");
        }
    }
    state.has_bytes = length != 0;
    coded_.append(rest.block, unplaced, static_cast<std::uint32_t>(length), passes, rest.layer);
    rest.passes -= passes;
}

}  // namespace pelwave::detail
