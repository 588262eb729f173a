#include "codestream/headers.hpp"

namespace pelwave::detail {

std::shared_ptr<const TileIndex> read_tlm(const Source& source, const Headers& headers) {
    if (headers.tlm.empty()) return nullptr;
    TileIndex parts;
    std::uint64_t offset = headers.tile_bytes.begin;
    for (const auto& [index, range] : headers.tlm) {
        ByteReader in(source, range, "TLM");
        const int sizes = in.left() > 0 ? in.byte() : 0;
        const int tile_bytes = sizes >> 4 & 3;
        const int length_bytes = (sizes & 0x40) != 0 ? 4 : 2;
        if (in.left() % (tile_bytes + length_bytes) != 0) return nullptr;
        while (in.left() > 0) {
            const std::size_t tile = tile_bytes == 0 ? parts.size() : in.number(tile_bytes);
            parts.push_back({tile, {offset, offset + in.number(length_bytes)}});
            offset = parts.back().bytes.end;
        }
    }
    return std::make_shared<TileIndex>(std::move(parts));
}

}  // namespace pelwave::detail
