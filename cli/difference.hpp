#pragma once

#include <pelwave/host_view.hpp>

namespace pelwave::cli {

struct Difference {
    std::int64_t peak = 0;
    double mean_square = 0;
    /// Against the larger of the two formats' ranges. Infinite for equal pictures.
    double psnr = 0;
};

/// For integer pictures of one size and number of components. It runs on the host, to check the device's work.
Difference difference(const HostView& first, const HostView& second);

}  // namespace pelwave::cli
