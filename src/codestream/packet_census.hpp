#pragma once

#include "codestream/tile_packet_reader.hpp"

// Tells how many packets a file has, without keeping its code-blocks.
namespace pelwave::detail {

/// Those whose headers have been read.
std::vector<std::size_t> tiles_of(const Headers& headers);

/// Counts by reading the packet headers of `tiles_of(headers)`. The source and the headers must outlive it.
class PacketCensus {
public:
    PacketCensus(const Source& source, const Headers& headers, const ParseLimits& limits);

    [[nodiscard]] std::uint64_t declared(std::size_t tile) const;
    PacketCount count(std::size_t tile);

private:
    const Source& source_;
    const Headers& headers_;
    Layout layout_;
    PacketHeaderReader no_blocks_{layout_};
};

/// A packet's header has a byte at least.
std::uint64_t most_packets(const Headers& headers);

/// Says so if the tiles declare much and lack nearly all their packets. Where they have a byte for each code-block and
/// packet, it reads nothing until `headers.lacks_packets` gives cause.
std::optional<std::string> lack_of_packets(const Source& source, const Headers& headers, const ParseLimits& limits,
                                           const DeclaredCounts& declared, double wanted_samples);

}  // namespace pelwave::detail
