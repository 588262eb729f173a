#pragma once

#include "codec/decode/open_request.hpp"
#include "ops/placement.hpp"

namespace pelwave::detail {

/// Where one channel's samples lie in a buffer, counted in samples of its own size.
struct ChannelPlace {
    Placement place;
    std::size_t sample_bytes = 1;

    bool operator==(const ChannelPlace&) const = default;
};

/// Where the outputs of a part of a window go.
struct OutputJob {
    /// By component: what the part is made from.
    std::vector<Rect> windows;
    /// By output.
    std::vector<Rect> areas;
    std::vector<ChannelPlace> targets;
    /// Its number among the plan's `PictureBuffers`, which counts the output jobs.
    int buffer = 0;

    bool operator==(const OutputJob&) const = default;
};

/// A window of a file to decode. Equal jobs can share a plan.
struct WindowJob {
    std::shared_ptr<PacketPlan> packets;
    DecodeWindow window;
    Recipe recipe;
    /// Of the first output's samples.
    Extent spacing;
    /// One for the whole window, unless several requests take parts of it.
    std::vector<OutputJob> outputs;
    /// In that case: the blocks that those parts are made from, in order. The rest of the window is left undefined.
    std::shared_ptr<const std::vector<std::uint32_t>> blocks = nullptr;

    [[nodiscard]] const Parameters& parameters() const { return packets->layout().parameters(); }
    bool operator==(const WindowJob&) const = default;
};

}  // namespace pelwave::detail
