#pragma once

#include <functional>

#include "openjp2/planes.hpp"

namespace pelwave::openjp2 {

/// Serves a caller that walks a picture tile by tile, or window by window, from larger decodes. One small request
/// leaves most of a GPU idle, and some cores too.
class DecodeAhead {
public:
    /// Fills planes with an area of the reference grid.
    using Decode = std::function<void(const Rect& area, const Planes& planes)>;

    /// How the caller moves, on the reference grid.
    struct Walk {
        Rect bounds;
        Extent step;
        /// Whether it is sure to visit all that lies in the bounds.
        bool visits_all = false;
    };

    /// For planes of these channels at that reduction.
    DecodeAhead(std::vector<PelwaveChannel> channels, std::uint32_t reduce)
        : channels_(std::move(channels)), reduce_(reduce) {}

    void fill(const Rect& area, const Planes& targets, const Walk& walk, const Decode& decode);

private:
    Rect area_to_decode(const Rect& area, const Walk& walk);
    /// Returns false if that fails.
    bool try_to_keep(const Rect& area, const Decode& decode);

    std::vector<PelwaveChannel> channels_;
    std::uint32_t reduce_;
    /// What was decoded last, and its samples if that was more than the caller asked for.
    Rect last_;
    Planes kept_;
    /// How many of the caller's steps it could span.
    std::int64_t steps_ = 1;
    std::shared_ptr<void> memory_;
    std::size_t memory_bytes_ = 0;
    /// A damaged tile must fail only its own request.
    bool has_failed_ = false;
};

}  // namespace pelwave::openjp2
