#pragma once

#include "codec/decode/resolved_selection.hpp"

namespace pelwave::detail {

/// Makes what the selection's metadata says of places and bands true of what is decoded.
void select_metadata(ResolvedSelection& resolved, const FileStructure& file, const ImageSize& size,
                     const Selection& selection);

void select_metadata(Metadata& metadata, const Selection& selection, const Rect& picture, const Rect& area,
                     std::vector<std::string>& warnings);

}  // namespace pelwave::detail
