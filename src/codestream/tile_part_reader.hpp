#pragma once

#include "codestream/headers.hpp"

namespace pelwave::detail {

/// What was amiss on the way from the first SOT to EOC.
struct TilePartWalk {
    /// The first thing that may mean missing packets.
    std::optional<Error> fault;
    /// Those with a part that has a `stated_end`, wanted or not.
    std::vector<std::size_t> tiles_in_doubt;
    bool has_end_marker = false;
    bool has_all_tiles = false;
    bool has_stray_segments = false;
    bool is_miscounted = false;
};

/// Fills in the parts and parameters of these tiles, as far as the codestream can be followed.
TilePartWalk walk_tile_parts(const Source& source, Headers& headers, const ParseLimits& limits,
                             const std::vector<std::size_t>& tiles);

}  // namespace pelwave::detail
