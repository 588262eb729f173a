#pragma once

#include <vector>

#include "device/queue.hpp"

namespace pelwave::detail {

/// A range of a buffer that one command moves, with the parts of runs that lie in it.
struct Chunk {
    struct Part {
        std::size_t run;
        /// From the run's first byte on the host.
        std::size_t host_offset;
        Rows rows;
    };

    /// In the buffer's order, and never none.
    std::vector<Part> parts;

    [[nodiscard]] Rows range() const {
        const std::size_t begin = parts.front().rows.device_offset;
        return Rows::run(parts.back().rows.device_end() - begin, begin);
    }

    /// Calls `copy(run, offset in the run, offset in the chunk, bytes)` for each stretch of bytes.
    template <typename Copy>
    void for_each_stretch(Copy copy) const {
        const std::size_t begin = parts.front().rows.device_offset;
        for (const auto& [run, host_offset, rows] : parts) {
            for (std::size_t row = 0; row < rows.count; ++row) {
                copy(run, host_offset + row * rows.host_pitch, rows.device_offset - begin + row * rows.device_pitch,
                     rows.row_bytes);
            }
        }
    }
};

/// Chunks that one thread must take in order.
using Strand = std::vector<Chunk>;

/// Cuts large runs into chunks, and packs small neighbours into one.
class ChunkCutter {
public:
    ChunkCutter(std::size_t chunk_bytes, bool spans_gaps) : chunk_bytes_(chunk_bytes), spans_gaps_(spans_gaps) {}

    /// Runs are numbered as they are added.
    void add(const Rows& rows, bool keeps_order);

    [[nodiscard]] const std::vector<Strand>& strands() const { return strands_; }

private:
    void add_part(const Chunk::Part& part, bool continues_strand);

    std::size_t chunk_bytes_;
    bool spans_gaps_;
    std::size_t runs_ = 0;
    std::vector<Strand> strands_;
};

}  // namespace pelwave::detail
