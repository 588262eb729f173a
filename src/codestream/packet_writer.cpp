#include "codestream/packet_writer.hpp"

#include <algorithm>

#include "codestream/cleanup_writer.hpp"
#include "codestream/pass_counts.hpp"
#include "support/bit_instructions.hpp"

namespace pelwave::detail {

void PacketWriter::start(const CodedBlocks& coded, std::size_t first_block) {
    cleanups_ = coded.cleanups;
    first_block_ = first_block;
    if (cleanups_) return;

    blocks_ = std::span(coded.blocks).subspan(first_block, layout_.block_count());
    segments_ = coded.segments;
    const Parameters& parameters = layout_.parameters();
    const auto has_layers = [](const auto& tile) { return tile.second.layers > 1; };
    has_only_layer_ = parameters.defaults.layers == 1 && std::ranges::none_of(parameters.tile_overrides, has_layers);
    if (has_only_layer_) return;
    states_.resize(blocks_.size());
    for (std::size_t block = 0; block < blocks_.size(); ++block) states_[block] = {blocks_[block].first_segment};
    inclusion_.reset();
    zero_planes_.reset();
    for (const BlockGrid& grid : layout_.grids()) {
        for (std::uint32_t i = 0; i < grid.block_count(); ++i) {
            const CodedBlock& block = blocks_[grid.first_block + i];
            if (block.first_segment == no_index) continue;
            inclusion_.set(grid.first_node + i, segments_[block.first_segment].layer);
            zero_planes_.set(grid.first_node + i, block.zero_planes);
        }
    }
}

bool PacketWriter::has_segment(std::uint32_t block, int layer) const {
    if (cleanups_) return cleanups_->lengths[first_block_ + block] > 0;
    return in_layer(has_only_layer_ ? blocks_[block].first_segment : states_[block].next_segment, layer);
}

bool PacketWriter::has_segments(const Precinct& precinct, int layer) const {
    for (const BlockGrid& grid : layout_.grids_of(precinct)) {
        for (std::uint32_t block = grid.first_block; block < grid.first_block + grid.block_count(); ++block) {
            if (has_segment(block, layer)) return true;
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
        if (cleanups_) {
            body_length += write_cleanups(bits, only_layer_, grid, *cleanups_, first_block_, body);
        } else if (has_only_layer_) {
            body_length += with_bit_instructions([&] { return write_only_layer(bits, grid, body); });
        } else {
            body_length += with_bit_instructions([&] { return write_grid(bits, grid, layer, body); });
        }
    }
    with_bit_instructions([&] { bits.finish(out); });
    return body_length;
}

std::uint64_t PacketWriter::write_only_layer(PacketBitWriter& writer, const BlockGrid& grid, std::vector<Piece>& body) {
    const CodedBlock* const blocks = &blocks_[grid.first_block];
    only_layer_.assign(grid, [=](std::uint32_t index) {
        return blocks[index].first_segment == no_index ? OnlyLayerTags::absent : blocks[index].zero_planes;
    });
    PacketBitWriter out = writer;
    std::uint64_t length = 0;
    only_layer_.write(out, [&](std::uint32_t index, OnlyLayerTags::Tags tags) {
        out.write(tags.bits, tags.count);
        BlockState state{blocks[index].first_segment};
        length += write_lengths(out, state, 0, body);
    });
    writer = out;
    return length;
}

std::uint64_t PacketWriter::write_grid(PacketBitWriter& writer, const BlockGrid& grid, int layer,
                                       std::vector<Piece>& body) {
    PacketBitWriter out = writer;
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
    writer = out;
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
    const auto [count_bits, count_length] = pass_count_codes.at(passes);
    const int increase = length_bits - state.length_bits;
    out.write(((count_bits + std::uint64_t{1}) << (increase + 1)) - 2, count_length + increase + 1);
    state.length_bits = length_bits;

    std::uint64_t length = 0;
    for (std::uint32_t index = first; index != state.next_segment; index = segments_[index].next) {
        const Segment& segment = segments_[index];
        out.write(segment.length, length_bits + floor_log2(segment.passes));
        Piece& piece = body.emplace_back();
        piece.from = segment.offset;
        piece.length = segment.length;
        length += segment.length;
    }
    return length;
}

}  // namespace pelwave::detail
