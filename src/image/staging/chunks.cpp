#include "image/staging/chunks.hpp"

#include <algorithm>

namespace pelwave::detail {

void ChunkCutter::add(const Rows& rows, bool keeps_order) {
    const std::size_t run = runs_++;
    if (rows.bytes() == 0) return;
    const Rows all = rows.contiguous() ? Rows::run(rows.bytes(), rows.device_offset) : rows;
    const std::size_t rows_at_once = std::max<std::size_t>(chunk_bytes_ / all.device_pitch, 1);
    for (std::size_t row = 0; row < all.count; row += rows_at_once) {
        for (std::size_t column = 0; column < all.row_bytes; column += chunk_bytes_) {
            Rows part = all;
            part.row_bytes = std::min(chunk_bytes_, all.row_bytes - column);
            part.count = std::min(rows_at_once, all.count - row);
            part.device_offset += row * all.device_pitch + column;
            add_part({run, row * all.host_pitch + column, part}, keeps_order && row + column > 0);
        }
    }
}

void ChunkCutter::add_part(const Chunk::Part& part, bool continues_strand) {
    if (!strands_.empty()) {
        Chunk& last = strands_.back().back();
        const Rows held = last.range();
        const std::size_t begin = part.rows.device_offset;
        const bool follows = spans_gaps_ ? begin >= held.device_end() : begin == held.device_end();
        if (follows && part.rows.device_end() - held.device_offset <= chunk_bytes_) return last.parts.push_back(part);
    }
    if (!continues_strand) strands_.emplace_back();
    strands_.back().push_back({{part}});
}

}  // namespace pelwave::detail
