#pragma once

#include <pelwave/host_view.hpp>

namespace pelwave::cli {

/// An 8-bit RGB scene with what photographs have: smooth areas, edges, fine texture and grain.
HostImage draw_scene(Extent extent);

}  // namespace pelwave::cli
