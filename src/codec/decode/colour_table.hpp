#pragma once

#include <array>

#include "codec/decode/view.hpp"

namespace pelwave::detail {

/// Linear sRGB, not clipped, on an even grid over a file's colours. The first colour runs fastest.
struct ColourTable {
    std::uint32_t nodes;
    std::vector<std::array<float, 4>> light;
};

/// For a recipe with an ICC profile, or of X'Y'Z'.
ColourTable colour_table(const SrgbRecipe& recipe);

}  // namespace pelwave::detail
