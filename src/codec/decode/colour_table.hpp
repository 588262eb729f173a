#pragma once

#include <array>

#include "codec/decode/resolved_selection.hpp"

namespace pelwave::detail {

/// Linear sRGB, not clipped, at even steps of a file's colours.
struct ColourTable {
    /// Whether there is a row for each colour, and their lights add up. Else it is a grid, where the first runs
    /// fastest.
    bool has_curves;
    /// Along each colour.
    std::uint32_t nodes;
    std::vector<std::array<float, 4>> light;
};

/// For a recipe with an ICC profile, or of X'Y'Z'.
ColourTable colour_table(const SrgbRecipe& recipe);

}  // namespace pelwave::detail
