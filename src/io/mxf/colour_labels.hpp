#pragma once

#include <array>

#include <pelwave/colour_description.hpp>

#include "io/mxf/klv.hpp"

// The labels of SMPTE RP 224 for the code points of H.273. Reading and writing take the first that fits.
namespace pelwave::detail::mxf {

template <typename Code>
struct CodeLabel {
    Code code;
    std::string_view spelt;
};

constexpr TransferCurve xvycc_curve{11}, bt2020_curve{14};

constexpr auto transfer_labels = std::to_array<CodeLabel<TransferCurve>>({
    {TransferCurve::bt709, "04010101.04010101.0102"},
    {TransferCurve::bt601, "04010101.04010101.0102"},
    {TransferCurve::gamma22, "04010101.04010101.0101"},
    {TransferCurve::linear, "04010106.04010101.0106"},
    {TransferCurve::dci, "04010108.04010101.0107"},
    {TransferCurve::dci, "0401010d.04010101.010c"},
    {xvycc_curve, "0401010d.04010101.0108"},
    {bt2020_curve, "0401010e.04010101.0109"},
    {TransferCurve{15}, "0401010e.04010101.0109"},
    {TransferCurve::pq, "0401010d.04010101.010a"},
    {TransferCurve::hlg, "0401010d.04010101.010b"},
    {TransferCurve::srgb, "0401010d.04010101.010d"},
});

constexpr auto primaries_labels = std::to_array<CodeLabel<ColourPrimaries>>({
    {ColourPrimaries::bt601_525, "04010106.04010101.0301"},
    {ColourPrimaries::bt601_625, "04010106.04010101.0302"},
    {ColourPrimaries::bt709, "04010106.04010101.0303"},
    {ColourPrimaries::bt2020, "0401010d.04010101.0304"},
    {ColourPrimaries::xyz, "0401010d.04010101.0305"},
    {ColourPrimaries::xyz, "0401010d.04010101.0308"},
    {ColourPrimaries::p3_d65, "0401010d.04010101.0306"},
});

constexpr auto matrix_labels = std::to_array<CodeLabel<MatrixCoefficients>>({
    {MatrixCoefficients::bt601, "04010101.04010101.0201"},
    {MatrixCoefficients{5}, "04010101.04010101.0201"},
    {MatrixCoefficients::bt709, "04010101.04010101.0202"},
    {MatrixCoefficients::bt2020, "0401010d.04010101.0206"},
});

template <typename Code, std::size_t Count>
Code code_of(const std::array<CodeLabel<Code>, Count>& table, std::string_view bytes) {
    for (const auto& [code, spelt] : table) {
        if (is_label(bytes, spelt)) return code;
    }
    return Code::unspecified;
}

/// Empty if it has none.
template <typename Code, std::size_t Count>
std::string label_of(const std::array<CodeLabel<Code>, Count>& table, Code wanted) {
    for (const auto& [code, spelt] : table) {
        if (code == wanted) return label(spelt);
    }
    return "";
}

}  // namespace pelwave::detail::mxf
