#pragma once

#include "codestream/channels.hpp"

namespace pelwave::detail {

/// Sets the label, and names what is wrong with those that cannot be true. The channels are in the order of the
/// mapping. `defined_colours` is the highest colour that a channel definition box names, or 0.
void choose_label(Channels& channels, const std::vector<ColourLabel>& labels, int defined_colours,
                  const Headers& headers);

/// For channels in their final order: adds the profile that stands for an enumerated space, and names what is lost.
void complete_label(Channels& channels);

}  // namespace pelwave::detail
