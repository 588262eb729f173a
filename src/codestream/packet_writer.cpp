#include "codestream/packet_writer.hpp"

namespace pelwave::detail {

namespace {

void write_pass_count(PacketBitWriter& out, std::uint32_t passes) {
    if (passes == 1) return out.write(0, 1);
    if (passes == 2) return out.write(0b10, 2);
    if (passes < 6) return out.write(0b1100 | (passes - 3), 4);
    if (passes < 37) return out.write(0b1111 << 5 | (passes - 6), 9);
    out.write(0x1FF << 7 | (passes - 37), 16);
}

/// So many ones and a zero.
std::uint64_t unary(int count) {
    return (std::uint64_t{2} << count) - 2;
}

}  // namespace

void PacketWriter::start(const CodedBlocks& coded, std::size_t first_block) {
    blocks_ = std::span(coded.blocks).subspan(first_block, layout_.block_count());
    segments_ = coded.segments;
    const Parameters& parameters = layout_.parameters();
    has_only_layer_ = parameters.defaults.layers == 1 && parameters.tile_overrides.empty() &&
                      std::ranges::all_of(blocks_, [](const CodedBlock& block) {
                          return block.zero_planes <= OnlyLayerTrees::most_zero_planes;
                      });
    if (has_only_layer_) return;

    inclusion_.reset();
    zero_planes_.reset();
    states_.resize(blocks_.size());
    for (const BlockGrid& grid : layout_.grids()) {
        for (std::uint32_t i = 0; i < grid.block_count(); ++i) {
            const CodedBlock& block = blocks_[grid.first_block + i];
            states_[grid.first_block + i] = {block.first_segment};
            if (block.first_segment == no_index) continue;
            inclusion_.set(grid.first_node + i, segments_[block.first_segment].layer);
            zero_planes_.set(grid.first_node + i, block.zero_planes);
        }
    }
}

bool PacketWriter::has_segments(const Precinct& precinct, int layer) const {
    for (const BlockGrid& grid : layout_.grids_of(precinct)) {
        for (std::uint32_t block = grid.first_block; block < grid.first_block + grid.block_count(); ++block) {
            if (in_layer(has_only_layer_ ? blocks_[block].first_segment : states_[block].next_segment, layer))
                return true;
        }
    }
    return false;
}

std::uint64_t PacketWriter::write(const Precinct& precinct, int layer, ByteVector& out,
                                  std::vector<const Segment*>& body) {
    if (!has_segments(precinct, layer)) {
        out.push_back(0);
        return 0;
    }
    PacketBitWriter bits(plain_bits_);
    bits.write(1, 1);
    std::uint64_t body_length = 0;
    for (const BlockGrid& grid : layout_.grids_of(precinct)) {
        body_length += has_only_layer_ ? write_only_layer(bits, grid, body) : write_grid(bits, grid, layer, body);
    }
    bits.finish(out);
    return body_length;
}

std::uint64_t PacketWriter::write_grid(PacketBitWriter& out, const BlockGrid& grid, int layer,
                                       std::vector<const Segment*>& body) {
    std::uint64_t length = 0;
    for (std::uint32_t i = 0; i < grid.block_count(); ++i) {
        BlockState& state = states_[grid.first_block + i];
        const bool included = in_layer(state.next_segment, layer);
        if (state.next_segment != blocks_[grid.first_block + i].first_segment) {
            out.write(included ? 1 : 0, 1);
        } else {
            inclusion_.write(out, grid.first_node + i, layer + 1);
            if (included) zero_planes_.write(out, grid.first_node + i, TagTrees::infinite);
        }
        if (included) length += write_lengths(out, state, layer, body);
    }
    return length;
}

[[gnu::flatten]] std::uint64_t PacketWriter::write_only_layer(PacketBitWriter& writer, const BlockGrid& grid,
                                                              std::vector<const Segment*>& body) {
    const std::span<const CodedBlock> blocks = blocks_.subspan(grid.first_block, grid.block_count());
    PacketBitWriter out = writer;
    only_layer_.start(layout_, grid, blocks);
    std::uint64_t length = 0;
    for (std::uint32_t row = 0, leaf = 0; row < grid.rows; ++row) {
        for (std::uint32_t column = 0; column < grid.columns; ++column, ++leaf) {
            if (!only_layer_.write(out, leaf, column, row)) continue;
            BlockState state{blocks[leaf].first_segment};
            const Segment& segment = segments_[state.next_segment];
            if (blocks[leaf].passes > 1 || segment.length > UINT16_MAX) {
                length += write_lengths(out, state, 0, body);
                continue;
            }
            // HT's one pass, as `write_lengths` would tell it. Its count is the zero in front.
            const int length_bits = bit_length(segment.length | 7);
            out.write(unary(length_bits - 3) << length_bits | segment.length, 2 * length_bits - 1);
            body.push_back(&segment);
            length += segment.length;
        }
    }
    writer = out;
    return length;
}

std::uint64_t PacketWriter::write_lengths(PacketBitWriter& out, BlockState& state, int layer,
                                          std::vector<const Segment*>& body) {
    const std::size_t first = body.size();
    std::uint32_t passes = 0;
    int length_bits = state.length_bits;
    while (in_layer(state.next_segment, layer)) {
        const Segment& segment = segments_[state.next_segment];
        passes += segment.passes;
        length_bits = std::max(length_bits, bit_length(segment.length) - floor_log2(segment.passes));
        body.push_back(&segment);
        state.next_segment = segment.next;
    }
    write_pass_count(out, passes);
    const int increase = length_bits - state.length_bits;
    out.write(unary(increase), increase + 1);
    state.length_bits = length_bits;

    std::uint64_t length = 0;
    for (const Segment* segment : std::span(body).subspan(first)) {
        out.write(segment->length, length_bits + floor_log2(segment->passes));
        length += segment->length;
    }
    return length;
}

}  // namespace pelwave::detail
