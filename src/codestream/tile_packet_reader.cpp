#include "codestream/tile_packet_reader.hpp"

#include <utility>

#include "codestream/progression.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// What PLT says. Nothing, unless that adds up to the tile's bytes.
std::vector<std::uint64_t> packet_lengths(const Source& source, const TileData& tile, bool is_truncated) {
    std::uint64_t bytes = 0;
    for (const TilePart& part : tile.parts) bytes += part.body.size();
    std::vector<std::uint64_t> lengths;
    std::uint64_t sum = 0;
    std::uint64_t length = 0;
    for (const ByteRange& range : tile.packet_lengths) {
        for (ByteReader in(source, range, "PLT"); in.left() > 0;) {
            const std::uint8_t byte = in.byte();
            length = length << 7 | (byte & 0x7F);
            if (length > UINT32_MAX) return {};
            if (byte >= 0x80) continue;
            sum += lengths.emplace_back(std::exchange(length, 0));
        }
    }
    if (sum != bytes && !(is_truncated && sum > bytes)) lengths.clear();
    return lengths;
}

}  // namespace

TilePacketReader::TilePacketReader(const Layout& layout, std::size_t tile, PacketHeaderReader& wanted_blocks,
                                   const Source& source, const Headers& headers, bool skips_by_length)
    : layout_(layout),
      tile_(tile),
      parameters_(layout.parameters().tile(tile)),
      layers_(std::min(parameters_.layers, layout.wanted().layers)),
      wants_all_(layers_ == parameters_.layers && layout.wanted().is_whole_picture(layout.parameters().size)),
      wanted_blocks_(wanted_blocks),
      input_(source, headers.tiles.at(tile).parts) {
    const TileData& data = headers.tiles.at(tile);
    const auto has_packed_headers = [](const TilePart& part) { return part.packet_headers.has_value(); };
    if (wants_all_ || std::ranges::any_of(data.parts, has_packed_headers)) return;
    index_ = data.packet_index.get();
    if (!skips_by_length) return;
    lengths_ = packet_lengths(source, data, headers.is_truncated);
    has_plt_ = !lengths_.empty();
    if (!has_plt_ && index_ != nullptr) lengths_ = index_->lengths();
}

bool TilePacketReader::read() {
    const TileLayout& tile = layout_.tiles()[tile_];
    std::uint64_t wanted_left = std::uint64_t{tile.wanted_precincts} * layers_;
    const bool reached_end = for_each_packet(layout_, tile, [&](const Precinct& precinct, int layer) {
        if (wanted_left == 0 || !input_.has_packet()) return false;
        const bool is_wanted = precinct.is_wanted && layer < layers_;
        wanted_left -= is_wanted ? 1 : 0;
        next_packet(precinct, layer, is_wanted);
        return true;
    });
    if (index_ != nullptr) index_->learn(std::move(learnt_));
    return reached_end || wanted_left == 0;
}

PacketCount TilePacketReader::count() {
    PacketCount found;
    try {
        for_each_packet(layout_, layout_.tiles()[tile_], [&](const Precinct& precinct, int layer) {
            if (!input_.has_packet()) return false;
            read_packet(precinct, layer);
            found = {found.packets + 1, input_.body().position()};
            return true;
        });
    } catch (const Error& error) {
        if (!is_damage(error)) throw;
    }
    return found;
}

void TilePacketReader::next_packet(const Precinct& precinct, int layer, bool is_wanted) {
    const std::uint64_t start = input_.body().position();
    if (lengths_.empty()) {
        read_packet(precinct, layer);
        if (index_ != nullptr) learnt_.push_back(input_.body().position() - start);
        return;
    }
    if (packets_ == lengths_.size()) throw UnusablePacketLengths(has_plt_);
    const std::uint64_t length = lengths_[packets_++];
    is_wanted ? read_packet(precinct, layer) : static_cast<void>(input_.body().take(length));
    if (input_.body().position() != start + length || length == 0) throw UnusablePacketLengths(has_plt_);
}

void TilePacketReader::read_packet(const Precinct& precinct, int layer) {
    ByteReader& header = input_.header();
    ByteReader& body = input_.body();
    if (parameters_.sop && body.take_marker(marker::sop)) body.take(4);
    PacketBitReader in(header);
    std::span<Segment> segments;
    if (in.bit())
        segments = precinct.is_wanted ? read_header(in, wanted_blocks_, layout_.grids_of(precinct), precinct, layer)
                                      : read_passed_header(in, precinct, layer);
    in.finish();
    if (parameters_.eph && !header.take_marker(marker::eph)) {
        fail(ErrorKind::corrupt, "corrupt: a packet header near byte {} lacks its EPH marker", body.position());
    }
    for (Segment& segment : segments) segment.offset = body.take(segment.length).begin;
    if (!precinct.is_wanted && layer + 1 == parameters_.layers) passed_.erase(&precinct);
}

std::span<Segment> TilePacketReader::read_header(PacketBitReader& in, PacketHeaderReader& reader,
                                                 std::span<const BlockGrid> grids, const Precinct& precinct,
                                                 int layer) {
    const std::size_t first = reader.coded().segments.size();
    reader.read(in, grids, layer, parameters_.layers, parameters_.components[precinct.component].coding.style);
    return std::span(reader.coded().segments).subspan(first);
}

/// Until it has a block, a precinct needs no memory but for a count of layers.
std::span<Segment> TilePacketReader::read_passed_header(PacketBitReader& in, const Precinct& precinct, int layer) {
    auto& [state, empty_layers] = passed_[&precinct];
    if (!state) state = std::make_unique<PassedPrecinct>(layout_.own_grids_of(tile_, precinct), empty_layers);
    const std::span<Segment> segments = read_header(in, state->headers, state->grids.grids(), precinct, layer);
    empty_layers = layer + 1;
    if (state->headers.is_empty_for(empty_layers)) state.reset();
    return segments;
}

}  // namespace pelwave::detail
