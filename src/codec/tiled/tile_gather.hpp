#pragma once

#include <span>

#include "codec/decode/decode_task.hpp"

namespace pelwave::detail {

/// An area of a tiled request, and where its samples go on the device.
struct GatheredArea {
    DecodeTask* task;
    Rect area;
    /// In a buffer. Where each component has its own tiles, it is in planes.
    Patch patch;
};

/// Decodes each tile that the areas touch once, and copies its parts to them. Tiles go through the scheduler whole, so
/// they share their plans and launches as any batch does. A bad tile fails only the tasks that need it.
/// `on_progress` hears the share of the tiles that is done.
void gather_tiles(DecodeContext& context, std::span<const GatheredArea> areas,
                  const std::function<void(double)>& on_progress);

}  // namespace pelwave::detail
