#pragma once

#include "codec/decode/resolved_selection.hpp"

namespace pelwave::detail {

/// Makes what the selection's metadata says of places and bands true of what is decoded.
void select_metadata(ResolvedSelection& resolved, const ImageSize& size, const Selection& selection);

}  // namespace pelwave::detail
