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

}  // namespace

void PacketWriter::start(const CodedBlocks& coded, std::size_t first_block) {
    cleanups_ = coded.cleanups;
    first_block_ = first_block;
    if (cleanups_) return;

    blocks_ = std::span(coded.blocks).subspan(first_block, layout_.block_count());
    segments_ = coded.segments;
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
            if (cleanups_ ? cleanups_->lengths[first_block_ + block] > 0 : in_layer(states_[block].next_segment, layer))
                return true;
        }
    }
    return false;
}

std::uint64_t PacketWriter::write(const Precinct& precinct, int layer, ByteVector& out, std::vector<Piece>& body) {
    if (!has_segments(precinct, layer)) {
        out.push_back(0);
        return 0;
    }
    PacketBitWriter bits(plain_bits_);
    bits.write(1, 1);
    std::uint64_t body_length = 0;
    for (const BlockGrid& grid : layout_.grids_of(precinct)) {
        body_length += cleanups_ ? cleanup_writer_.write(bits, grid, *cleanups_, first_block_, body)
                                 : write_grid(bits, grid, layer, body);
    }
    bits.finish(out);
    return body_length;
}

std::uint64_t PacketWriter::write_grid(PacketBitWriter& out, const BlockGrid& grid, int layer,
                                       std::vector<Piece>& body) {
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

std::uint64_t PacketWriter::write_lengths(PacketBitWriter& out, BlockState& state, int layer,
                                          std::vector<Piece>& body) {
    const std::uint32_t first = state.next_segment;
    std::uint32_t passes = 0;
    int length_bits = state.length_bits;
    while (in_layer(state.next_segment, layer)) {
        const Segment& segment = segments_[state.next_segment];
        passes += segment.passes;
        length_bits = std::max(length_bits, bit_length(segment.length) - floor_log2(segment.passes));
        state.next_segment = segment.next;
    }
    write_pass_count(out, passes);
    const int increase = length_bits - state.length_bits;
    out.write((std::uint64_t{2} << increase) - 2, increase + 1);
    state.length_bits = length_bits;

    std::uint64_t length = 0;
    for (std::uint32_t index = first; index != state.next_segment; index = segments_[index].next) {
        const Segment& segment = segments_[index];
        out.write(segment.length, length_bits + floor_log2(segment.passes));
        body.push_back({segment.offset, 0, segment.length, 0, 0});
        length += segment.length;
    }
    return length;
}

}  // namespace pelwave::detail
