#pragma once

#include "codestream/headers.hpp"

namespace pelwave::detail {

/// Goes through a tile's parts. No packet spans two of them.
class TileInput {
public:
    TileInput(const Source& source, const std::vector<TilePart>& parts) : source_(source), parts_(parts) {}

    /// Moves on to a part with a packet left, if there is one.
    bool has_packet() {
        while (!body_ || header().left() == 0) {
            if (body_) skipped_ += body_->left();
            body_.reset();
            packed_.reset();
            if (next_part_ == parts_.size()) return false;
            const TilePart& part = parts_[next_part_++];
            body_.emplace(source_, part.body, "a tile-part");
            if (!part.packet_headers) continue;
            packed_source_.emplace(*part.packet_headers);
            packed_.emplace(*packed_source_, ByteRange{0, part.packet_headers->size()}, "the packed packet headers");
        }
        return true;
    }

    ByteReader& body() { return *body_; }
    ByteReader& header() { return packed_ ? *packed_ : *body_; }

    std::uint64_t unread_bytes() {
        while (has_packet()) skipped_ += header().take(header().left()).size();
        return skipped_;
    }

private:
    const Source& source_;
    const std::vector<TilePart>& parts_;
    std::size_t next_part_ = 0;
    std::uint64_t skipped_ = 0;
    std::optional<ByteReader> body_;
    std::optional<MemorySource> packed_source_;
    std::optional<ByteReader> packed_;
};

}  // namespace pelwave::detail
