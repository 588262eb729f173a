#include <map>

#include <fmt/core.h>

#include "codestream/box_types.hpp"
#include "codestream/colour_boxes.hpp"
#include "colour/icc_profile.hpp"

namespace pelwave::detail {

namespace {

ColourLabel read_enumerated(ByteReader& in) {
    const std::uint32_t number = in.u32();
    ColourLabel label = number <= UINT8_MAX ? enumerated_label(static_cast<Enumerated>(number)) : ColourLabel();
    if (label.name.empty()) return {.name = fmt::format("number {}", number), .fault = "is not defined"};
    if (label.space != ColourSpace::lab || in.left() < sizeof(LabParameters)) return label;
    LabParameters parameters{};
    for (std::uint32_t& field : parameters) field = in.u32();
    if (parameters[0] == 0 || parameters[2] == 0 || parameters[4] == 0) label.fault = "has an empty range";
    label.lab = parameters;
    return label;
}

ColourLabel read_profile(ByteReader& in) {
    std::vector<std::uint8_t> profile;
    in.append_rest_to(profile);
    return profile_label(std::move(profile));
}

/// They do not tell grey from RGB, so the space stays unknown.
ColourLabel read_code_points(ByteReader& in) {
    const std::array codes{in.u16(), in.u16(), in.u16()};
    const bool full_range = in.byte() >= 0x80;
    ColourLabel label{.name = fmt::format("H.273 primaries {}, transfer {}, matrix {}", codes[0], codes[1], codes[2])};
    if (codes[0] == 0 || codes[1] == 0 || std::ranges::max(codes) > UINT8_MAX || std::ranges::count(codes, 3) > 0) {
        label.fault = "is not defined";
    } else {
        label.colour = {static_cast<ColourPrimaries>(codes[0]), static_cast<TransferCurve>(codes[1]),
                        static_cast<MatrixCoefficients>(codes[2]), full_range};
    }
    return label;
}

}  // namespace

ColourLabel profile_label(std::vector<std::uint8_t> icc_profile) {
    ColourLabel label{.name = "ICC profile", .icc_profile = std::move(icc_profile)};
    ProfileFacts facts = profile_facts(label.icc_profile);
    label.space = facts.space;
    label.colours = colour_count(facts.space);
    label.fault = std::move(facts.fault);
    label.colour = description_in(label.icc_profile);
    if (label.colour) label.icc_profile.clear();
    return label;
}

ColourLabel enumerated_label(Enumerated space) {
    using enum Enumerated;
    using Space = ColourSpace;
    const auto video = [](ColourPrimaries primaries, MatrixCoefficients matrix, bool full_range) {
        const TransferCurve curve = primaries == ColourPrimaries::bt709 ? TransferCurve::bt709 : TransferCurve::bt601;
        return ColourDescription{primaries, curve, matrix, full_range};
    };
    // BT.601 has two sets of primaries, and the boxes do not say which.
    constexpr ColourPrimaries either = ColourPrimaries::unspecified;
    constexpr ColourPrimaries bt709 = ColourPrimaries::bt709;
    constexpr MatrixCoefficients bt601 = MatrixCoefficients::bt601;
    static const std::map<Enumerated, ColourLabel> labels{
        {bi_level, {Space::other, "bi-level", 1}},
        {ycbcr1, {Space::sycc, "YCbCr(1)", 3, video(bt709, bt601, false)}},
        {ycbcr2, {Space::sycc, "YCbCr(2)", 3, video(either, bt601, true)}},
        {ycbcr3, {Space::sycc, "YCbCr(3)", 3, video(either, bt601, false)}},
        {photo_ycc, {Space::other, "PhotoYCC", 3}},
        {cmy, {Space::other, "CMY", 3}},
        {cmyk, {Space::cmyk, "CMYK", 4}},
        {ycck, {Space::other, "YCCK", 4}},
        {lab, {Space::lab, "CIELab", 3}},
        {bi_level2, {Space::grey, "bi-level(2)", 1}},
        {srgb, {Space::rgb, "sRGB", 3}},
        {grey, {Space::grey, "grey", 1}},
        {sycc, {Space::sycc, "sYCC", 3}},
        {jab, {Space::other, "CIEJab", 3}},
        {esrgb, {Space::rgb, "e-sRGB", 3}},
        {romm, {Space::rgb, "ROMM-RGB", 3}},
        {ypbpr_1125, {Space::sycc, "YPbPr(1125/60)", 3, video(bt709, MatrixCoefficients::bt709, false)}},
        {ypbpr_1250, {Space::sycc, "YPbPr(1250/50)", 3, video(either, bt601, false)}},
        {esycc, {Space::sycc, "e-sYCC", 3}},
        {scrgb, {Space::other, "scRGB", 3}},
        {scrgb_grey, {Space::other, "scRGB grey", 1}}};
    const auto found = labels.find(space);
    if (found == labels.end()) return {};
    ColourLabel label = found->second;
    label.enumerated = space;
    return label;
}

ColourLabel read_colour_box(ByteReader& content) {
    const int method = content.byte();
    const int precedence = content.byte();
    const int approximation = content.byte();
    ColourLabel label{.name = fmt::format("method {}", method), .fault = "is not defined"};
    if (method == colour_method::enumerated) label = read_enumerated(content);
    if (method == colour_method::restricted_icc || method == colour_method::any_icc) label = read_profile(content);
    if (method == colour_method::vendor) label = {ColourSpace::other, "a vendor's own"};
    if (method == colour_method::parameterised) label = read_code_points(content);
    label.precedence = precedence < 0x80 ? precedence : precedence - 0x100;
    label.approximation = std::max(approximation, 1);
    return label;
}

}  // namespace pelwave::detail
