#pragma once

#include "codestream/coded_blocks.hpp"
#include "codestream/headers.hpp"
#include "codestream/tag_trees.hpp"

namespace pelwave::detail {

/// Reads the packet headers of codestreams that have one layout (T.800, B.9 and B.10; T.814, annex B).
class PacketReader {
public:
    explicit PacketReader(const Layout& layout) : layout_(layout), inclusion_(layout), zero_planes_(layout) {}

    /// The segments' offsets are places in `source`. Adds to `headers.warnings` if packets or bytes are left over.
    const CodedBlocks& read(const Source& source, Headers& headers);

private:
    struct BlockState {
        std::uint8_t length_bits = 3;
        /// Whether a length other than zero has told which coder the block has.
        bool has_bytes = false;
    };

    /// What one packet brings of one block.
    struct Contribution {
        std::uint32_t block;
        int passes;
        int layer;
        std::uint8_t style;
    };

    class TileInput;

    void read_packet(ByteReader& header, ByteReader& body, const TileParameters& tile, const Precinct& precinct,
                     int layer);
    void read_grid(PacketBitReader& in, const BlockGrid& grid, int layer, std::uint8_t style);
    void read_lengths(PacketBitReader& in, Contribution rest);
    void read_first_ht_length(PacketBitReader& in, Contribution& rest);
    std::uint32_t read_length(PacketBitReader& in, std::uint32_t block, int passes);

    const Layout& layout_;
    TagTrees inclusion_;
    TagTrees zero_planes_;
    std::vector<BlockState> states_;
    CodedBlocks coded_;
};

}  // namespace pelwave::detail
