#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <pelwave/export.hpp>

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

/// For example "BT.709 primaries, BT.709 transfer, BT.709 matrix, limited range".
PELWAVE_API std::string to_string(const ColourDescription& colour);

/// The usual names for `named_colour`.
PELWAVE_API std::vector<std::string> colour_names();

/// What a name such as "rec709", "Rec.2020 PQ" or "bt601-full" says of RGB or Y'CbCr samples. Case and punctuation do
/// not count. A video standard whose name gives no range keeps `full_range`, or else is limited for Y'CbCr and full for
/// RGB. Throws an argument error that lists the choices.
PELWAVE_API ColourDescription named_colour(std::string_view name, bool is_ycbcr = false,
                                           std::optional<bool> full_range = std::nullopt);

/// Whether such samples are shown rightly as sRGB: full-range RGB or grey of sRGB, of BT.709, or of nothing stated.
PELWAVE_API bool looks_like_srgb(const ColourDescription& colour);

/// An ICC profile of curves and a matrix that also holds the code points. PQ and HLG are clipped at reference white.
/// It is empty for Y'CbCr, for logarithmic curves, and for code points that H.273 does not define.
PELWAVE_API std::vector<std::uint8_t> icc_profile_for(const ColourDescription& colour, bool is_grey = false);

/// What `icc_profile_for` made the profile of. Any other profile gives nothing.
PELWAVE_API std::optional<ColourDescription> description_in(std::span<const std::uint8_t> icc_profile);

}  // namespace pelwave
