#pragma once

#include "codec/colour/colour_recipe.hpp"
#include "codec/colour/colour_steps.h"

namespace pelwave::detail {

/// A recipe as the kernels take it.
struct ColourTable {
    ColourSteps steps;
    /// The output's linear light, not clipped, at even steps of the picture's colours, and then the functions of light.
    /// With curves there is a row for each colour, and their lights add up. In a grid the first colour runs fastest.
    std::vector<std::array<float, 4>> nodes;
};

ColourTable colour_table(const ColourRecipe& recipe);

/// Whether Little CMS takes the profile for such colours. Throws if it was left out of the build.
bool can_apply(const std::vector<std::uint8_t>& icc_profile, ColourSpace space);

}  // namespace pelwave::detail
