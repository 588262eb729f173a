#pragma once

#include <array>
#include <functional>
#include <optional>

#include <pelwave/colour_description.hpp>

// What the code points of ITU-T H.273 stand for, and the arithmetic between colour spaces.
namespace pelwave::detail {

using Vector3 = std::array<double, 3>;
/// By row.
using Matrix3 = std::array<Vector3, 3>;

constexpr Matrix3 diagonal(const Vector3& values) {
    return {{{values[0], 0, 0}, {0, values[1], 0}, {0, 0, values[2]}}};
}

Vector3 product(const Matrix3& matrix, const Vector3& vector);
Matrix3 product(const Matrix3& left, const Matrix3& right);
Matrix3 inverted(const Matrix3& matrix);
double determinant(const Matrix3& matrix);

/// In XYZ. D50 is as ICC rounds it.
constexpr Vector3 d50_white{0.9642, 1, 0.8249};
constexpr Vector3 d65_white{0.3127 / 0.3290, 1, 0.3583 / 0.3290};

/// Bradford's chromatic adaptation, in XYZ.
Matrix3 adaptation(const Vector3& from_white, const Vector3& to_white);

struct Gamut {
    Matrix3 to_xyz;
    Vector3 white;
};

/// From the x and y of red, green and blue.
Gamut gamut_of(const std::array<double, 6>& chromaticities, const Vector3& white);
/// Unspecified primaries are sRGB's.
std::optional<Gamut> gamut_of(ColourPrimaries primaries);

/// From one gamut's linear light to another's, with white for white.
Matrix3 between(const Gamut& from, const Gamut& to);
/// The same, but cinema's XYZ is the light on the screen, and so is not adapted.
Matrix3 between(ColourPrimaries from, ColourPrimaries to);

/// From a signal of 0 to 1 to the light that a display gives for it, where reference white is 1.
using Curve = std::function<double(double)>;

double srgb_light(double signal);
/// Empty for logarithmic and unknown curves.
Curve display_curve(const ColourDescription& colour);
/// For conversions: video's curves are BT.1886's power of 2.4, and HLG gives the scene's light, with reference white
/// at 1 too.
Curve reference_curve(const ColourDescription& colour);
/// Its inverse.
Curve signal_curve(const ColourDescription& colour);
/// HLG's display multiplies the scene's light by this power of its luminance (BT.2100, at 1000 cd/m²).
constexpr double hlg_luminance_power = 0.2;

/// Video's camera curves say nothing of a display, and sRGB was made to show their signals as they are.
bool is_shown_as_srgb(TransferCurve transfer);
inline bool is_video_curve(TransferCurve transfer) {
    return is_shown_as_srgb(transfer) && transfer != TransferCurve::srgb && transfer != TransferCurve::unspecified;
}
bool has_srgb_primaries(const ColourDescription& colour);

constexpr bool is_hdr(TransferCurve transfer) {
    return transfer == TransferCurve::pq || transfer == TransferCurve::hlg;
}

/// From Y' of 0 to 1 and chroma of -0.5 to 0.5 to R'G'B', if a matrix of luma weights does that.
std::optional<Matrix3> ycbcr_to_rgb(MatrixCoefficients matrix);

/// H.273 has two code points for it.
constexpr bool is_bt601(MatrixCoefficients matrix) {
    return matrix == MatrixCoefficients::bt601 || matrix == MatrixCoefficients{5};
}

constexpr ColourDescription sycc_colour{ColourPrimaries::bt709, TransferCurve::srgb, MatrixCoefficients::bt601};
constexpr ColourDescription cinema_colour{ColourPrimaries::xyz, TransferCurve::dci};

/// With a matrix only for Y'CbCr, and nothing in place of sRGB and sYCC, which the colour space says alone.
std::optional<ColourDescription> normalised(std::optional<ColourDescription> colour, bool is_ycbcr);

}  // namespace pelwave::detail
