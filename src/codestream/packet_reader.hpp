#pragma once

#include "codestream/headers.hpp"
#include "codestream/packet_header_reader.hpp"

namespace pelwave::detail {

/// Finds the wanted blocks' segments in codestreams that have one layout (T.800, B.9). It passes over other packets by
/// PLT or by lengths learnt earlier, or else by reading their headers, and stops after a tile's last wanted one.
class PacketReader {
public:
    explicit PacketReader(const Layout& layout) : layout_(layout), wanted_blocks_(layout) {}

    /// The segments' offsets are offsets in `source`. Adds to `headers.warnings` if packets or bytes are left over.
    /// With `partial`, a tile ends at a packet that is truncated, whose whole segments count.
    const CodedBlocks& read(const Source& source, Headers& headers, bool partial = false);

private:
    void read_tiles(const Source& source, Headers& headers, bool partial, bool skips_by_length);
    bool drop_excess_passes();

    const Layout& layout_;
    PacketHeaderReader wanted_blocks_;
};

}  // namespace pelwave::detail
