#include "codestream/packet_census.hpp"

#include <fmt/core.h>

namespace pelwave::detail {

namespace {

/// Precincts cost the host memory however few their samples are, and the largest hold 2^30 samples each, so that a
/// handful of packets is a fair share of a huge picture's.
bool is_too_few(std::uint64_t packets, std::uint64_t bytes, const DeclaredCounts& declared, double wanted_samples) {
    const auto present = static_cast<double>(packets);
    if (100 * present < declared.packets && (declared.samples > 0x1p24 || declared.precincts > 0x1p20)) return true;
    return 10 * present < declared.packets && wanted_samples > 0x1p32 && static_cast<double>(bytes) < declared.blocks;
}

}  // namespace

std::vector<std::size_t> tiles_of(const Headers& headers) {
    std::vector<std::size_t> tiles;
    tiles.reserve(headers.tiles.size());
    for (const auto& [tile, data] : headers.tiles) tiles.push_back(tile);
    return tiles;
}

PacketCensus::PacketCensus(const Source& source, const Headers& headers, const ParseLimits& limits)
    : source_(source),
      headers_(headers),
      layout_(Layout::without_blocks(headers.parameters, limits, tiles_of(headers))) {}

std::uint64_t PacketCensus::declared(std::size_t tile) const {
    return std::uint64_t{layout_.tiles()[tile].precinct_count} * layout_.parameters().tile(tile).layers;
}

PacketCount PacketCensus::count(std::size_t tile) {
    return TilePacketReader(layout_, tile, no_blocks_, source_, headers_, false).count();
}

std::uint64_t most_packets(const Headers& headers) {
    std::uint64_t bytes = 0;
    for (const auto& [tile, data] : headers.tiles) {
        for (const TilePart& part : data.parts)
            bytes += part.packet_headers ? part.packet_headers->size() : part.body.size();
    }
    return bytes;
}

std::optional<std::string> lack_of_packets(const Source& source, const Headers& headers, const ParseLimits& limits,
                                           const DeclaredCounts& declared, double wanted_samples) {
    if (!is_too_few(0, 0, declared, wanted_samples)) return std::nullopt;
    const std::uint64_t bytes = most_packets(headers);
    std::uint64_t packets = bytes;
    if (!is_too_few(packets, bytes, declared, wanted_samples)) {
        if (!headers.lacks_packets && static_cast<double>(packets) >= std::max(declared.blocks, declared.packets))
            return std::nullopt;
        PacketCensus census(source, headers, limits);
        packets = 0;
        for (const auto& [tile, data] : headers.tiles) {
            packets += census.count(tile).packets;
            if (!is_too_few(packets, bytes, declared, wanted_samples)) return std::nullopt;
        }
    }
    return fmt::format("nearly all packets are missing: {:.0f} samples need {:.0f}, and the file has {} at most",
                       declared.samples, declared.packets, packets);
}

}  // namespace pelwave::detail
