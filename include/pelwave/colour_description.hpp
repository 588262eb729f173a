#pragma once

#include <cstdint>

namespace pelwave {

// The values are the code points of ITU-T H.273, and any other of its code points may be held too.

enum class ColourPrimaries : std::uint8_t {
    bt709 = 1,
    unspecified = 2,
    bt601_625 = 5,
    bt601_525 = 6,
    bt2020 = 9,
    xyz = 10,
    dci_p3 = 11,
    p3_d65 = 12,
};

enum class TransferCurve : std::uint8_t {
    bt709 = 1,
    unspecified = 2,
    gamma22 = 4,
    gamma28 = 5,
    bt601 = 6,
    linear = 8,
    logarithmic = 9,
    srgb = 13,
    pq = 16,
    /// Digital cinema's power of 2.6 (SMPTE ST 428-1).
    dci = 17,
    hlg = 18,
};

/// `identity` is RGB, or XYZ. The others make Y'CbCr.
enum class MatrixCoefficients : std::uint8_t { identity = 0, bt709 = 1, unspecified = 2, bt601 = 6, bt2020 = 9 };

/// What the values of the colour components mean.
struct ColourDescription {
    ColourPrimaries primaries = ColourPrimaries::unspecified;
    TransferCurve transfer = TransferCurve::unspecified;
    MatrixCoefficients matrix = MatrixCoefficients::identity;
    /// In video range, 8-bit luma and RGB run from 16 to 235, and chroma from 16 to 240.
    bool full_range = true;

    bool operator==(const ColourDescription&) const = default;
};

}  // namespace pelwave
