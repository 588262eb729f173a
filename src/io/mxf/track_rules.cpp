#include "io/mxf/track_rules.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "colour/colorimetry.hpp"
#include "io/mxf/colour_labels.hpp"

namespace pelwave::detail::mxf {
namespace {

bool is_among(double rate, std::initializer_list<double> rates) {
    return std::ranges::any_of(rates, [&](double one) { return std::abs(rate / one - 1) < 1e-6; });
}

/// SMPTE RDD 52, which libdcp calls Bv2.1.
std::vector<std::string> dcp_faults(const FileInfo& frame, double rate) {
    const std::size_t scale = frame.capabilities == 4 ? 2 : 1;
    const Extent& size = frame.extent;
    std::vector<std::string> faults;
    if (size != Extent{1998 * scale, 1080 * scale} && size != Extent{2048 * scale, 858 * scale})
        faults.push_back(fmt::format("libdcp refuses {}x{}, which is neither flat nor scope", size.width, size.height));
    if (scale == 2 ? rate != 24 : !is_among(rate, {24, 25, 48}))
        faults.push_back(fmt::format("libdcp refuses {:.6g} frames a second in {}K", rate, 2 * scale));
    return faults;
}

/// The depths at which App 2E takes those colours, in 4:2:2 or else as RGB. None if it does not have them.
std::vector<int> imf_depths(const ColourDescription& colour, bool is_ycbcr) {
    using enum ColourPrimaries;
    const TransferCurve curve = code_of(transfer_labels, label_of(transfer_labels, colour.transfer));
    const auto has = [&](ColourPrimaries primaries, TransferCurve transfer, MatrixCoefficients matrix) {
        const bool has_matrix = is_bt601(matrix) ? is_bt601(colour.matrix) : colour.matrix == matrix;
        return colour.primaries == primaries && curve == transfer && (has_matrix || !is_ycbcr);
    };
    if (has(bt709, TransferCurve::bt709, MatrixCoefficients::bt709)) return {8, 10, 12, 16};
    if (has(bt601_625, TransferCurve::bt709, MatrixCoefficients::bt601) ||
        has(bt601_525, TransferCurve::bt709, MatrixCoefficients::bt601) ||
        (is_ycbcr && has(bt709, xvycc_curve, MatrixCoefficients::bt709)))
        return {8, 10};
    if (has(bt2020, bt2020_curve, MatrixCoefficients::bt2020) ||
        has(bt2020, TransferCurve::hlg, MatrixCoefficients::bt2020))
        return {10, 12};
    if (has(bt2020, TransferCurve::pq, MatrixCoefficients::bt2020) ||
        (!is_ycbcr && has(p3_d65, TransferCurve::pq, MatrixCoefficients::identity)))
        return {10, 12, 16};
    return {};
}

/// SMPTE ST 2067-21 (App 2E), table 3.
std::vector<std::string> imf_faults(const FileInfo& frame, const VideoTags& tags) {
    const ColourDescription colour = colour_of(tags).value_or(ColourDescription());
    const bool is_ycbcr = colour.matrix != MatrixCoefficients::identity;
    const bool is_subsampled = frame.components.back().subsampling.width > 1;
    const double rate = tags.rate.value();
    const int bits = frame.components[0].bits;
    const std::vector<int> depths = imf_depths(colour, is_ycbcr);

    std::vector<std::string> faults;
    const auto refuse = [&](bool is_broken, const std::string& what) {
        if (is_broken) faults.push_back("Photon refuses " + what);
    };
    refuse(frame.components.size() < 3, "a grey picture");
    refuse(depths.empty(), fmt::format("these colours ({})", to_string(colour)));
    refuse(!depths.empty() && std::ranges::count(depths, bits) == 0, fmt::format("{} bits in these colours", bits));
    refuse(is_ycbcr && colour.full_range, "Y'CbCr of full range");
    refuse(!is_among(rate, {24, 24 / 1.001, 25, 30, 30 / 1.001, 50, 60, 60 / 1.001}) && (is_ycbcr || rate != 120),
           fmt::format("{:.6g} frames a second", rate));

    const bool is_standard_definition =
        colour.primaries == ColourPrimaries::bt601_525 || colour.primaries == ColourPrimaries::bt601_625;
    const bool is_broadcast = frame.extent.width <= 1920 && frame.extent.height <= 1080 && bits <= 10 &&
                              !colour.full_range && is_among(rate, {25, 30, 30 / 1.001});
    refuse(!is_broadcast && (is_standard_definition || (is_ycbcr && !is_subsampled)),
           "BT.601, or Y'CbCr 4:4:4, beyond HD of 10 bits in limited range at 25 or 30 frames a second");
    return faults;
}

}  // namespace

std::vector<std::string> track_faults(const std::string& profile, const FileInfo& frame, const VideoTags& tags) {
    if (profile.empty() || !tags.rate.is_known()) return {};
    return is_cinema(frame) ? dcp_faults(frame, tags.rate.value()) : imf_faults(frame, tags);
}

}  // namespace pelwave::detail::mxf
