#include "colour/colorimetry.hpp"

#include <algorithm>
#include <cmath>

namespace pelwave::detail {

namespace {

double cofactor(const Matrix3& m, std::size_t row, std::size_t column) {
    const std::size_t r1 = (row + 1) % 3;
    const std::size_t r2 = (row + 2) % 3;
    const std::size_t c1 = (column + 1) % 3;
    const std::size_t c2 = (column + 2) % 3;
    return m[r1][c1] * m[r2][c2] - m[r1][c2] * m[r2][c1];
}

constexpr Vector3 white_at(double x, double y) {
    return {x / y, 1, (1 - x - y) / y};
}

/// BT.2408 puts reference white at 203 cd/m², which is 75% of HLG's signal.
double pq_light(double signal) {
    const double power = std::pow(signal, 32 / 2523.0);
    return 10000 / 203.0 * std::pow(std::max(power - 107 / 128.0, 0.0) / (2413 - 2392 * power) * 128, 8192 / 1305.0);
}

double pq_signal(double light) {
    const double power = std::pow(light * 203 / 10000, 1305 / 8192.0);
    return std::pow((107 + 2413 * power) / (128 + 2392 * power), 2523 / 32.0);
}

double hlg_signal(double light) {
    return light <= 1 / 12.0 ? std::sqrt(3 * light) : 0.17883277 * std::log(12 * light - 0.28466892) + 0.55991073;
}

double hlg_scene_light(double signal) {
    return signal <= 0.5 ? signal * signal / 3 : (std::exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
}

}  // namespace

Vector3 product(const Matrix3& matrix, const Vector3& vector) {
    Vector3 result{};
    for (std::size_t i = 0; i < 9; ++i) result[i / 3] += matrix[i / 3][i % 3] * vector[i % 3];
    return result;
}

Matrix3 product(const Matrix3& left, const Matrix3& right) {
    Matrix3 result{};
    for (std::size_t i = 0; i < 27; ++i) result[i / 9][i % 3] += left[i / 9][i / 3 % 3] * right[i / 3 % 3][i % 3];
    return result;
}

double determinant(const Matrix3& matrix) {
    double sum = 0;
    for (std::size_t column = 0; column < 3; ++column) sum += matrix[0][column] * cofactor(matrix, 0, column);
    return sum;
}

Matrix3 inverted(const Matrix3& matrix) {
    Matrix3 result{};
    for (std::size_t i = 0; i < 9; ++i) result[i % 3][i / 3] = cofactor(matrix, i / 3, i % 3) / determinant(matrix);
    return result;
}

Matrix3 adaptation(const Vector3& from_white, const Vector3& to_white) {
    constexpr Matrix3 cones{{{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};
    const Vector3 from = product(cones, from_white);
    const Vector3 to = product(cones, to_white);
    return product(inverted(cones), product(diagonal({to[0] / from[0], to[1] / from[1], to[2] / from[2]}), cones));
}

Gamut gamut_of(const std::array<double, 6>& chromaticities, const Vector3& white) {
    const auto [rx, ry, gx, gy, bx, by] = chromaticities;
    const Matrix3 corners{{{rx, gx, bx}, {ry, gy, by}, {1 - rx - ry, 1 - gx - gy, 1 - bx - by}}};
    return {product(corners, diagonal(product(inverted(corners), white))), white};
}

// H.273, table 2.
std::optional<Gamut> gamut_of(ColourPrimaries primaries) {
    constexpr std::array p3{0.680, 0.320, 0.265, 0.690, 0.150, 0.060};
    constexpr Vector3 illuminant_c = white_at(0.310, 0.316);
    switch (static_cast<int>(primaries)) {
        case 1:
        case 2: return gamut_of({0.640, 0.330, 0.300, 0.600, 0.150, 0.060}, d65_white);
        case 4: return gamut_of({0.670, 0.330, 0.210, 0.710, 0.140, 0.080}, illuminant_c);
        case 5: return gamut_of({0.640, 0.330, 0.290, 0.600, 0.150, 0.060}, d65_white);
        case 6:
        case 7: return gamut_of({0.630, 0.340, 0.310, 0.595, 0.155, 0.070}, d65_white);
        case 8: return gamut_of({0.681, 0.319, 0.243, 0.692, 0.145, 0.049}, illuminant_c);
        case 9: return gamut_of({0.708, 0.292, 0.170, 0.797, 0.131, 0.046}, d65_white);
        case 10: return Gamut{diagonal({1, 1, 1}), d65_white};
        case 11: return gamut_of(p3, white_at(0.314, 0.351));
        case 12: return gamut_of(p3, d65_white);
        case 22: return gamut_of({0.630, 0.340, 0.295, 0.605, 0.155, 0.077}, d65_white);
        default: return std::nullopt;
    }
}

Matrix3 between(const Gamut& from, const Gamut& to) {
    return product(inverted(to.to_xyz), product(adaptation(from.white, to.white), from.to_xyz));
}

Matrix3 between(ColourPrimaries from, ColourPrimaries to) {
    Gamut source = gamut_of(from).value();
    const Gamut target = gamut_of(to).value();
    if (from == ColourPrimaries::xyz || to == ColourPrimaries::xyz) source.white = target.white;
    return between(source, target);
}

double srgb_light(double signal) {
    return signal <= 0.04045 ? signal / 12.92 : std::pow((signal + 0.055) / 1.055, 2.4);
}

Curve display_curve(const ColourDescription& colour) {
    if (is_shown_as_srgb(colour.transfer)) return srgb_light;
    const auto power = [](double exponent, double peak = 1) {
        return [=](double signal) { return peak * std::pow(signal, exponent); };
    };
    switch (colour.transfer) {
        case TransferCurve::gamma22: return power(2.2);
        case TransferCurve::gamma28: return power(2.8);
        case TransferCurve::linear: return power(1);
        // SMPTE ST 428-1 leaves X'Y'Z' headroom above the screen's 48 cd/m². P3 masters have none.
        case TransferCurve::dci: return power(2.6, colour.primaries == ColourPrimaries::xyz ? 52.37 / 48 : 1);
        case TransferCurve::pq: return pq_light;
        case TransferCurve::hlg:
            return [](double signal) { return std::pow(hlg_scene_light(signal) / hlg_scene_light(0.75), 1.2); };
        default: return nullptr;
    }
}

Curve reference_curve(const ColourDescription& colour) {
    if (colour.transfer == TransferCurve::hlg)
        return [](double signal) { return hlg_scene_light(signal) / hlg_scene_light(0.75); };
    if (is_video_curve(colour.transfer)) return [](double signal) { return std::pow(signal, 2.4); };
    return display_curve(colour);
}

Curve signal_curve(const ColourDescription& colour) {
    const Curve to_light = reference_curve(colour);
    if (colour.transfer == TransferCurve::pq) return pq_signal;
    if (colour.transfer == TransferCurve::hlg)
        return [](double light) { return hlg_signal(light * hlg_scene_light(0.75)); };
    if (is_shown_as_srgb(colour.transfer) && !is_video_curve(colour.transfer))
        return
            [](double light) { return light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055; };
    // The others are powers.
    return [peak = to_light(1), power = 1 / std::log2(to_light(1) / to_light(0.5))](double light) {
        return std::pow(light / peak, power);
    };
}

bool is_shown_as_srgb(TransferCurve transfer) {
    // BT.709, unspecified, BT.601, SMPTE 240M, xvYCC, BT.1361, sRGB, and BT.2020's two.
    return std::ranges::count(std::array{1, 2, 6, 7, 11, 12, 13, 14, 15}, static_cast<int>(transfer)) > 0;
}

bool has_srgb_primaries(const ColourDescription& colour) {
    return colour.primaries == ColourPrimaries::bt709 || colour.primaries == ColourPrimaries::unspecified;
}

// H.273, table 4.
std::optional<Matrix3> ycbcr_to_rgb(MatrixCoefficients matrix) {
    const auto of_weights = [](double red, double blue) {
        const double green = 1 - red - blue;
        const double cb = 2 * (1 - blue);
        const double cr = 2 * (1 - red);
        return Matrix3{{{1, 0, cr}, {1, -cb * blue / green, -cr * red / green}, {1, cb, 0}}};
    };
    switch (static_cast<int>(matrix)) {
        case 1: return of_weights(0.2126, 0.0722);
        case 4: return of_weights(0.30, 0.11);
        case 5:
        case 6: return of_weights(0.299, 0.114);
        case 7: return of_weights(0.212, 0.087);
        case 8: return Matrix3{{{1, -1, 1}, {1, 1, 0}, {1, -1, -1}}};  // YCgCo
        case 9: return of_weights(0.2627, 0.0593);
        default: return std::nullopt;
    }
}

std::optional<ColourDescription> normalised(std::optional<ColourDescription> colour, bool is_ycbcr) {
    if (!colour) return colour;
    MatrixCoefficients& matrix = colour->matrix;
    if (!is_ycbcr) {
        matrix = MatrixCoefficients::identity;
    } else if (matrix == MatrixCoefficients::identity || matrix == MatrixCoefficients::unspecified) {
        matrix = colour->primaries == ColourPrimaries::bt2020 ? MatrixCoefficients::bt2020
                 : colour->full_range                         ? MatrixCoefficients::bt601
                                                              : MatrixCoefficients::bt709;
    }
    const bool is_plain = colour->primaries == ColourPrimaries::bt709 && colour->transfer == TransferCurve::srgb &&
                          colour->full_range && (!is_ycbcr || is_bt601(matrix));
    return is_plain ? std::nullopt : colour;
}

}  // namespace pelwave::detail

bool pelwave::looks_like_srgb(const ColourDescription& colour) {
    return detail::has_srgb_primaries(colour) && detail::is_shown_as_srgb(colour.transfer) && colour.full_range &&
           colour.matrix == MatrixCoefficients::identity;
}
