#pragma once

#include "support/lost_names.hpp"
#include "support/tiff_directory.hpp"

namespace pelwave::detail {

/// Names an ImageDescription, unless it only counts the slices of a stack.
void name_lost_description(const std::string& text, LostNames& lost);

}  // namespace pelwave::detail
