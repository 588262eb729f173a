#pragma once

#include <pelwave/host_view.hpp>

namespace pelwave::cli {

struct Difference {
    /// Two NaNs are equal. A NaN and a number are infinitely far apart.
    double peak = 0;
    double mean_square = 0;
    /// Against the larger of the two formats' ranges, or with floats the largest finite magnitude in either picture.
    /// Infinite for equal pictures.
    double psnr = 0;
    /// For floats of one type, which can be equal and still differ in the sign of a zero or the payload of a NaN.
    bool bits_differ = false;
};

/// For pictures of one size and number of components. It runs on the host, to check the device's work.
Difference difference(const HostView& first, const HostView& second);

}  // namespace pelwave::cli
