#pragma once

#include <functional>

namespace pelwave::detail {

/// Looks for the largest setting whose excess is not above 0, where each try is costly and the excess rises with the
/// setting, though not smoothly.
struct Search {
    double first;
    double least;
    double most;
    /// About how fast the excess rises.
    double slope;
    /// An excess from minus this to 0 ends the search.
    double tolerance;

    /// The last try is the result. Returns its excess, which is above 0 only if that of `least` is.
    double run(const std::function<double(double)>& excess_at) const;
};

}  // namespace pelwave::detail
