#pragma once

#include <algorithm>

#include <pelwave/stream.hpp>

#include "codestream/codestream_writer.hpp"

namespace pelwave::detail {

/// The file that an assembly makes of blocks' bytes, without a copy of it.
class AssembledFile final : public Source {
public:
    AssembledFile(const Assembly& assembly, const Source& block_bytes) : assembly_(assembly), blocks_(block_bytes) {}

    [[nodiscard]] std::uint64_t size() const override { return assembly_.size; }

    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override {
        const MemorySource headers(assembly_.headers);
        auto piece = std::ranges::upper_bound(assembly_.pieces, offset, {}, &Piece::to) - 1;
        for (; !target.empty(); ++piece) {
            const std::uint64_t skipped = offset - piece->to;
            const std::size_t count = std::min<std::size_t>(piece->length - skipped, target.size());
            (piece->is_header != 0 ? headers : blocks_).read(piece->from + skipped, target.first(count));
            offset += count;
            target = target.subspan(count);
        }
    }

private:
    const Assembly& assembly_;
    const Source& blocks_;
};

}  // namespace pelwave::detail
