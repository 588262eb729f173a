#pragma once

#include <string>
#include <vector>

#include <pelwave/reader.hpp>

#include "support/rect.hpp"

namespace pelwave::detail {

/// Makes what the metadata says of places and bands true of what is decoded: `area` on the reduced grid, of `picture`
/// on the full one.
void select_metadata(Metadata& metadata, const Selection& selection, const Rect& picture, const Rect& area,
                     std::vector<std::string>& warnings);

}  // namespace pelwave::detail
