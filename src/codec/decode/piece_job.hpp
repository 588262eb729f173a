#pragma once

#include "codec/decode/open_file.hpp"
#include "ops/placement.hpp"

namespace pelwave::detail {

/// Where one channel's samples lie in a buffer, counted in samples of its own size.
struct ChannelPlace {
    Placement place;
    std::size_t sample_bytes = 1;

    bool operator==(const ChannelPlace&) const = default;
};

/// A piece of a file to decode, and where its outputs go. Equal jobs can share a plan.
struct PieceJob {
    std::shared_ptr<PacketPlan> packets;
    Wanted wanted;
    Recipe recipe;
    /// By output.
    std::vector<Rect> areas;
    std::vector<ChannelPlace> targets;
    /// Of the first output's samples.
    Extent spacing;
    /// The number of the targets' buffer. Jobs come in its order.
    int buffer = 0;

    [[nodiscard]] const Parameters& parameters() const { return packets->layout.parameters(); }
    bool operator==(const PieceJob&) const = default;
};

}  // namespace pelwave::detail
