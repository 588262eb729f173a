#include "codestream/packet_reader.hpp"

#include "codestream/tile_packet_reader.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

const CodedBlocks& PacketReader::read(const Source& source, Headers& headers, bool partial) {
    try {
        read_tiles(source, headers, partial, true);
    } catch (const UnusablePacketLengths& lengths) {
        if (lengths.are_from_plt) headers.warnings.emplace_back("the packet lengths in PLT are wrong, and are ignored");
        read_tiles(source, headers, partial, false);
    }
    if (drop_excess_passes()) {
        headers.warnings.emplace_back(
            "code-blocks have more passes than their bands have bit-planes, and those are ignored");
    }
    return wanted_blocks_.coded();
}

/// Encoders do this when a coefficient outgrows the guard bits, and other decoders let it pass.
bool PacketReader::drop_excess_passes() {
    CodedBlocks& coded = wanted_blocks_.coded();
    bool found = false;
    for (std::size_t tile = 0; tile < layout_.tiles().size(); ++tile) {
        for (const Precinct& precinct : layout_.precincts_of(layout_.tiles()[tile])) {
            const ComponentParameters& component = layout_.parameters().tile(tile).components[precinct.component];
            if ((component.coding.style & block_style::ht) != 0) continue;
            for (const BlockGrid& grid : layout_.grids_of(precinct)) {
                const int planes = component.planes(grid.band);
                for (CodedBlock& block : std::span(coded.blocks).subspan(grid.first_block, grid.block_count())) {
                    const int most = std::max(3 * (planes - block.zero_planes) - 2, 0);
                    if (block.passes <= most) continue;
                    found = true;
                    coded.drop_segments(block, [&](const Segment& segment) { return segment.first_pass >= most; });
                    if (block.last_segment != no_index)
                        coded.segments[block.last_segment].passes -= block.passes - most;
                    block.passes = static_cast<std::uint16_t>(most);
                }
            }
        }
    }
    return found;
}

void PacketReader::read_tiles(const Source& source, Headers& headers, bool partial, bool skips_by_length) {
    wanted_blocks_.reset();
    std::size_t short_tiles = 0;
    std::uint64_t unread_bytes = 0;
    bool has_spare_segments = false;
    for (const std::size_t tile : layout_.wanted().tiles(layout_.parameters().size)) {
        has_spare_segments |= layout_.wanted().layers < layout_.parameters().tile(tile).layers;
        TilePacketReader reader(layout_, tile, wanted_blocks_, source, headers, skips_by_length);
        try {
            short_tiles += reader.read() ? 0 : 1;
            unread_bytes += reader.unread_bytes();
        } catch (const Error& error) {
            if (!is_damage(error)) throw;
            note_truncation(headers, error, partial);
            has_spare_segments = true;
        }
    }
    headers.lacks_packets = short_tiles > 0;
    if (short_tiles > 0 && !headers.is_truncated) {
        headers.warnings.push_back(
            fmt::format("the last packets of {} of the tiles are missing, and count as empty", short_tiles));
    }
    if (unread_bytes > 0) headers.warnings.push_back(fmt::format("{} bytes belong to no packet", unread_bytes));
    if (!has_spare_segments) return;
    CodedBlocks& coded = wanted_blocks_.coded();
    for (CodedBlock& block : coded.blocks) {
        coded.drop_segments(block, [&](const Segment& segment) {
            return segment.offset == PacketHeaderReader::unplaced || segment.layer >= layout_.wanted().layers;
        });
    }
}

}  // namespace pelwave::detail
