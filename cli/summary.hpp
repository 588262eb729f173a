#pragma once

#include "feed.hpp"

namespace pelwave::cli {

/// The last word of `encode` and `decode`. It goes to standard error if the frames went to standard output.
void summarise(const Settings& settings, const Feed& feed, const Destination& destination, const Totals& totals,
               double seconds);

}  // namespace pelwave::cli
