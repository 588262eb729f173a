#pragma once

#include <vector>

#include <pelwave/wavelet.hpp>

// The transforms of T.800, written as plainly as the standard has them, in doubles.
namespace pelwave::test {

struct Plane {
    std::size_t x0 = 0;
    std::size_t y0 = 0;
    Extent extent;
    std::vector<double> samples;
};

/// The picture's components after the options' level shift and colour transform.
std::vector<Plane> reference_planes(const HostView& picture, const WaveletOptions& options);

/// One level: LL, HL, LH and HH.
std::vector<Plane> reference_level(Plane plane, Wavelet wavelet);

}  // namespace pelwave::test
