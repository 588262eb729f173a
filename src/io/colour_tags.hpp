#pragma once

#include <array>
#include <optional>
#include <utility>

#include <pelwave/metadata.hpp>

// What the formats share in stating a colour description.
namespace pelwave::detail {

constexpr ColourDescription srgb_description{ColourPrimaries::bt709, TransferCurve::srgb};

/// The curves whose light is a plain power of the signal.
constexpr std::array<std::pair<TransferCurve, double>, 3> power_curves{
    {{TransferCurve::linear, 1}, {TransferCurve::gamma22, 2.2}, {TransferCurve::gamma28, 2.8}}};

/// A profile that only stands in for a description becomes that description again.
inline void unwrap_description(Metadata& metadata) {
    const std::optional<ColourDescription> colour = description_in(metadata.icc_profile);
    if (!colour) return;
    if (!metadata.colour) metadata.colour = colour;
    metadata.icc_profile.clear();
}

/// The black and white of video range.
constexpr std::pair<unsigned, unsigned> video_levels(int bits) {
    return {16U << (bits - 8), 235U << (bits - 8)};
}

}  // namespace pelwave::detail
