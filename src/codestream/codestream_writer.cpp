#include "codestream/codestream_writer.hpp"

#include "codestream/boxes.hpp"
#include "codestream/marker_writer.hpp"
#include "codestream/progression.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// What the packets of a tile-part have in common.
int tile_part_key(TileParts parts, const Precinct& precinct, int layer) {
    switch (parts) {
        case TileParts::resolution: return precinct.resolution;
        case TileParts::layer: return layer;
        case TileParts::component: return precinct.component;
        default: return 0;
    }
}

}  // namespace

void Assembly::clear() {
    headers.clear();
    pieces.clear();
    size = 0;
    ends.clear();
}

void Assembly::append_files(const Assembly& other) {
    for (const std::uint64_t end : other.ends) ends.push_back(size + end);
    for (Piece piece : other.pieces) {
        if (piece.is_header != 0) piece.from += headers.size();
        append(piece);
    }
    headers.insert(headers.end(), other.headers.begin(), other.headers.end());
}

const Assembly& CodestreamWriter::write(const CodedBlocks& coded) {
    assembly_.clear();
    append_file(coded, 0, layout_.parameters());
    return assembly_;
}

const Assembly& CodestreamWriter::write_all(const CodedBlocks& coded, std::span<const WriteOptions* const> options,
                                            std::span<const Parameters* const> parameters) {
    assembly_.clear();
    for (std::size_t file = 0; file < options.size(); ++file) {
        options_ = *options[file];
        append_file(coded, file * layout_.block_count(), parameters.empty() ? layout_.parameters() : *parameters[file]);
    }
    return assembly_;
}

void CodestreamWriter::append_file(const CodedBlocks& coded, std::size_t first_block, const Parameters& parameters) {
    const std::uint64_t file_start = assembly_.size;
    assembly_.component_bytes.assign(parameters.size.components.size(), 0);
    packets_.assign(1, {assembly_.headers.size(), 0, 0});
    parts_.clear();
    body_.clear();

    // The packets come first here, since the other headers need their lengths.
    packet_writer_.start(coded, first_block);
    for (std::size_t tile = 0; tile < layout_.tiles().size(); ++tile) write_packet_headers(tile);

    ByteVector& out = assembly_.headers;
    const std::size_t start = out.size();
    if (options_.container != Container::bare)
        put_boxes(out, parameters.size, options_.container, options_.metadata, options_.xml);
    const std::size_t boxes_end = out.size();
    put_main_header(out, parameters);
    if (!options_.comment.empty()) put_comment(out, options_.comment);
    for (const std::string& comment : options_.more_comments) put_comment(out, comment);
    const std::vector<std::size_t> tlm_fields = options_.tlm ? reserve_tlm() : std::vector<std::size_t>();
    // With EOC, and each tile-part's SOT and SOD.
    std::uint64_t bytes = out.size() - boxes_end + 2;
    for (const TilePart& part : parts_) bytes += 14 + part.packet_bytes;
    if (bytes < options_.least_bytes) put_padding(out, options_.least_bytes - bytes);
    add_header_piece(start, out.size());

    for (std::size_t part = 0; part < parts_.size(); ++part) {
        const std::uint64_t length = write_part(parts_[part], parameters);
        if (options_.tlm) set_number(out, tlm_fields[part], length, 4);
    }
    put_number(out, marker::eoc, 2);
    add_header_piece(out.size() - 2, out.size());
    if (boxes_end > start) set_codestream_length(out, boxes_end, assembly_.size - file_start - (boxes_end - start));
    assembly_.ends.push_back(assembly_.size);
}

/// Returns where each tile-part's length goes.
std::vector<std::size_t> CodestreamWriter::reserve_tlm() {
    constexpr std::size_t parts_per_segment = (65535 - 4) / 6;
    constexpr int wide_lengths = 0x40;
    if (parts_.size() > 256 * parts_per_segment) {
        fail(ErrorKind::limit, "{} tile-parts are too many for TLM; use larger tiles", parts_.size());
    }
    // Cinema's checkers expect the short form.
    const int index_bytes = layout_.tiles().size() == 1 ? 1 : 2;
    ByteVector& out = assembly_.headers;
    std::vector<std::size_t> fields;
    for (std::size_t first = 0; first < parts_.size(); first += parts_per_segment) {
        put_segment(out, marker::tlm, [&] {
            put_number(out, first / parts_per_segment, 1);
            put_number(out, wide_lengths | index_bytes << 4, 1);
            for (std::size_t part = first; part < std::min(parts_.size(), first + parts_per_segment); ++part) {
                put_number(out, parts_[part].tile, index_bytes);
                fields.push_back(out.size());
                put_number(out, 0, 4);
            }
        });
    }
    return fields;
}

void CodestreamWriter::write_packet_headers(std::size_t tile) {
    // A tile-part's length has 32 bits, and its header needs some of that room.
    constexpr std::uint64_t most_packet_bytes = 0xFE000000;
    const TileParameters& parameters = layout_.parameters().tile(tile);
    ByteVector& out = assembly_.headers;
    const std::size_t first_part = parts_.size();
    const std::size_t first_packet = packets_.size();
    parts_.push_back({tile, first_packet});
    int last_key = 0;
    for_each_packet(layout_, layout_.tiles()[tile], [&](const Precinct& precinct, int layer) {
        const std::size_t start = out.size();
        if (parameters.sop) put_segment(out, marker::sop, [&] { put_number(out, packets_.size() - first_packet, 2); });
        std::uint64_t length = packet_writer_.write(precinct, layer, out, body_);
        if (parameters.eph) put_number(out, marker::eph, 2);
        length += out.size() - start;

        const int key = tile_part_key(options_.tile_parts, precinct, layer);
        const bool ends_part = key != last_key || parts_.back().packet_bytes + length > most_packet_bytes;
        if (ends_part && parts_.back().packet_count > 0) parts_.push_back({tile, packets_.size()});
        last_key = key;
        TilePart& part = parts_.back();
        if (part.packet_count++ == 0) part.component = precinct.component;
        part.packet_bytes += length;
        assembly_.component_bytes[precinct.component] += length;
        packets_.push_back({out.size(), body_.size(), length});
        return true;
    });

    const std::size_t count = parts_.size() - first_part;
    if (count > 255) {
        fail(ErrorKind::limit,
             "a tile would have {} tile-parts, past the limit of 255; part it by what {} changes least", count,
             to_string(parameters.order));
    }
    for (std::size_t index = 0; index < count; ++index) {
        parts_[first_part + index].index = index;
        parts_[first_part + index].count = count;
    }
}

void CodestreamWriter::put_plt(std::span<const Packet> packets) {
    constexpr std::size_t room_for_lengths = 65535 - 3 - 10;
    ByteVector& out = assembly_.headers;
    auto packet = packets.begin();
    for (int index = 0; packet != packets.end(); ++index) {
        if (index > 255) fail(ErrorKind::limit, "a tile has too many packets for PLT; use larger precincts");
        put_segment(out, marker::plt, [&] {
            put_number(out, index, 1);
            for (const std::size_t end = out.size() + room_for_lengths; packet != packets.end() && out.size() < end;
                 ++packet) {
                for (int shift = floor_log2(packet->length) / 7 * 7; shift >= 0; shift -= 7) {
                    put_number(out, (packet->length >> shift & 0x7F) | (shift > 0 ? 0x80 : 0), 1);
                }
            }
        });
    }
}

std::uint64_t CodestreamWriter::write_part(const TilePart& part, const Parameters& parameters) {
    ByteVector& out = assembly_.headers;
    const std::span<const Packet> packets = std::span(packets_).subspan(part.first_packet, part.packet_count);
    const std::size_t sot = out.size();
    put_segment(out, marker::sot, [&] {
        put_number(out, part.tile, 2);
        put_number(out, 0, 4);  // The length, not yet known.
        put_number(out, part.index, 1);
        put_number(out, part.count, 1);
    });
    if (part.index == 0 && parameters.tile_overrides.contains(part.tile)) {
        put_coding_segments(out, parameters.tile(part.tile), parameters);
    }
    if (options_.plt) put_plt(packets);
    put_number(out, marker::sod, 2);
    add_header_piece(sot, out.size());
    assembly_.component_bytes[part.component] += out.size() - sot;

    const std::uint64_t length = out.size() - sot + part.packet_bytes;
    if (length > UINT32_MAX) {
        fail(ErrorKind::limit, "a packet takes {} bytes, past the limit of 4 GiB; use smaller precincts", length);
    }
    set_number(out, sot + 6, length, 4);

    Packet before = packets_[part.first_packet - 1];
    for (const Packet& packet : packets) {
        add_header_piece(before.header_end, packet.header_end);
        for (std::size_t piece = before.body_end; piece < packet.body_end; ++piece) assembly_.append(body_[piece]);
        before = packet;
    }
    return length;
}

}  // namespace pelwave::detail
