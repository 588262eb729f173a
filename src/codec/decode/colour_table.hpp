#pragma once

#include <array>

#include "codec/decode/srgb_recipe.hpp"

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

/// For a recipe that `needs_table`.
ColourTable colour_table(const SrgbRecipe& recipe);

/// Whether Little CMS takes the profile for such colours. Throws if it was left out of the build.
bool can_apply(const std::vector<std::uint8_t>& icc_profile, ColourSpace space);

}  // namespace pelwave::detail
