#pragma once

#include "workbench.hpp"
#include "writer.hpp"

namespace pelwave::cli {

/// A frame that is too large to hold is only opened, and its product encodes it while it is written.
/// A known `rate` goes into the codestream's comment.
Product encode_frame(const Frame& frame, Workbench& bench, const Settings& settings, Ratio rate);

}  // namespace pelwave::cli
