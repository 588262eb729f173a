#include "codestream/codestream_writer.hpp"

#include "codestream/boxes.hpp"
#include "codestream/marker_writer.hpp"
#include "codestream/progression.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

const Assembly& CodestreamWriter::write(const CodedBlocks& coded) {
    ByteVector& out = assembly_.headers;
    out.clear();
    assembly_.pieces.clear();
    assembly_.size = 0;
    packets_.start(coded);

    if (options_.container != Container::bare)
        put_boxes(out, layout_.parameters().size, options_.container, options_.metadata);
    const std::size_t boxes_end = out.size();
    put_main_header(out, layout_.parameters());
    if (!options_.comment.empty()) put_comment(out, options_.comment);
    const std::vector<std::size_t> tlm_fields = options_.tlm ? reserve_tlm() : std::vector<std::size_t>();
    add_header_piece(0, out.size());

    for (std::size_t tile = 0; tile < layout_.tiles().size(); ++tile) {
        const std::uint64_t length = write_tile(tile);
        if (options_.tlm) set_number(out, tlm_fields[tile], length, 4);
    }
    put_number(out, marker::eoc, 2);
    add_header_piece(out.size() - 2, out.size());
    if (options_.container != Container::bare) set_codestream_length(out, boxes_end, assembly_.size - boxes_end);
    return assembly_;
}

/// Returns where each tile's length goes.
std::vector<std::size_t> CodestreamWriter::reserve_tlm() {
    constexpr std::size_t tiles_per_segment = (65535 - 4) / 6;
    constexpr std::uint8_t wide_index_and_length = 0x60;
    ByteVector& out = assembly_.headers;
    std::vector<std::size_t> fields;
    const std::size_t tiles = layout_.tiles().size();
    for (std::size_t first = 0; first < tiles; first += tiles_per_segment) {
        put_segment(out, marker::tlm, [&] {
            put_number(out, first / tiles_per_segment, 1);
            out.push_back(wide_index_and_length);
            for (std::size_t tile = first; tile < std::min(tiles, first + tiles_per_segment); ++tile) {
                put_number(out, tile, 2);
                fields.push_back(out.size());
                put_number(out, 0, 4);
            }
        });
    }
    return fields;
}

void CodestreamWriter::write_packet_headers(std::size_t tile) {
    const TileParameters& parameters = layout_.parameters().tile(tile);
    ByteVector& out = assembly_.headers;
    tile_packets_.clear();
    body_.clear();
    for_each_packet(layout_, layout_.tiles()[tile], [&](const Precinct& precinct, int layer) {
        const std::size_t start = out.size();
        if (parameters.sop) put_segment(out, marker::sop, [&] { put_number(out, tile_packets_.size(), 2); });
        const std::uint64_t body_length = packets_.write(precinct, layer, out, body_);
        if (parameters.eph) put_number(out, marker::eph, 2);
        tile_packets_.push_back({out.size(), body_.size(), out.size() - start + body_length});
        return true;
    });
}

void CodestreamWriter::put_plt() {
    constexpr std::size_t room_for_lengths = 65535 - 3 - 10;
    ByteVector& out = assembly_.headers;
    auto packet = tile_packets_.begin();
    for (int index = 0; packet != tile_packets_.end(); ++index) {
        if (index > 255) fail(ErrorKind::limit, "a tile has too many packets for PLT; use larger precincts");
        put_segment(out, marker::plt, [&] {
            put_number(out, index, 1);
            for (const std::size_t end = out.size() + room_for_lengths;
                 packet != tile_packets_.end() && out.size() < end; ++packet) {
                for (int shift = floor_log2(packet->length) / 7 * 7; shift >= 0; shift -= 7) {
                    put_number(out, (packet->length >> shift & 0x7F) | (shift > 0 ? 0x80 : 0), 1);
                }
            }
        });
    }
}

std::uint64_t CodestreamWriter::write_tile(std::size_t index) {
    // The packets come first here, since the tile-part's header needs their lengths.
    ByteVector& out = assembly_.headers;
    std::size_t header_begin = out.size();
    write_packet_headers(index);

    const std::uint64_t start = assembly_.size;
    const std::size_t sot = out.size();
    put_segment(out, marker::sot, [&] {
        put_number(out, index, 2);
        out.insert(out.end(), {0, 0, 0, 0, 0, 1});  // The length, not yet known; part 0 of 1.
    });
    const Parameters& parameters = layout_.parameters();
    if (parameters.tile_overrides.contains(index)) put_coding_segments(out, parameters.tile(index), parameters);
    if (options_.plt) put_plt();
    put_number(out, marker::sod, 2);
    add_header_piece(sot, out.size());

    std::size_t next_segment = 0;
    for (const Packet& packet : tile_packets_) {
        add_header_piece(header_begin, packet.header_end);
        header_begin = packet.header_end;
        for (; next_segment < packet.body_end; ++next_segment) {
            add_piece(body_[next_segment]->offset, body_[next_segment]->length, false);
        }
    }
    const std::uint64_t length = assembly_.size - start;
    if (length > UINT32_MAX)
        fail(ErrorKind::limit, "a tile takes {} bytes, past the limit of 4 GiB; use smaller tiles", length);
    set_number(out, sot + 6, length, 4);
    return length;
}

void CodestreamWriter::add_piece(std::uint64_t from, std::size_t length, bool is_header) {
    Piece& piece = assembly_.pieces.emplace_back();
    piece.from = from;
    piece.to = assembly_.size;
    piece.length = static_cast<std::uint32_t>(length);
    piece.is_header = is_header ? 1 : 0;
    assembly_.size += length;
}

}  // namespace pelwave::detail
