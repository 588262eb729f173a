#pragma once

#include <map>
#include <string>

#include <pelwave/metadata.hpp>

#include "support/lost_names.hpp"

namespace pelwave::detail {

/// The contents of cICP, sRGB, gAMA and cHRM, by type.
using PngColourChunks = std::map<std::string, std::vector<std::uint8_t>>;

/// cICP counts first, then a profile, then sRGB, and last gAMA and cHRM. Names those that it cannot describe.
std::optional<ColourDescription> read_png_colour(const PngColourChunks& chunks, bool has_profile, LostNames& lost);

/// With gAMA and cHRM beside cICP where they can say the same, for older programs.
PngColourChunks png_colour_chunks(const ColourDescription& colour, bool has_profile);

}  // namespace pelwave::detail
