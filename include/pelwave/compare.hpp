#pragma once

#include <pelwave/export.hpp>
#include <pelwave/operand.hpp>

namespace pelwave {

/// How far apart the stored numbers of two pictures are, over all components.
struct Difference {
    /// The largest absolute error. Two NaNs are equal. A NaN and a number are infinitely far apart.
    double peak = 0;
    double sum_of_squares = 0;
    /// The mean squared error (MSE).
    double mean_square = 0;
    /// In dB, against the larger of the two formats' ranges, or with floats the largest finite magnitude in either
    /// picture. Infinite for equal pictures.
    double psnr = 0;
    /// For floats of one type, which can be equal and still differ in the sign of a zero or the payload of a NaN.
    bool bits_differ = false;
};

/// For pictures of one size and number of components, in any two formats. Nothing is rescaled, and red meets red.
/// Integers of up to 32 bits are compared exactly. Otherwise each error and its square have a float's precision, but
/// neither overflow nor underflow.
PELWAVE_API Difference compare(const Device& device, const Input& first, const Input& second);
inline Difference compare(const Image& first, const Image& second) {
    return compare(first.device(), first, second);
}

}  // namespace pelwave
