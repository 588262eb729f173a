#include "io/png_colour.hpp"

#include "colour/primaries.hpp"
#include "io/colour_tags.hpp"
#include "support/byte_reader.hpp"

namespace pelwave::detail {

namespace {

/// gAMA and cHRM count in these parts of 1.
constexpr double png_unit = 100000;

/// None unless the chunk has that many.
std::vector<double> png_fractions(const std::vector<std::uint8_t>& chunk, std::size_t count) {
    const MemorySource source(chunk);
    ByteReader in(source, {0, chunk.size()}, "a chunk");
    std::vector<double> fractions(chunk.size() == 4 * count ? count : 0);
    for (double& fraction : fractions) fraction = in.u32() / png_unit;
    return fractions;
}

std::vector<std::uint8_t> chunk_of_fractions(std::span<const double> fractions) {
    std::vector<std::uint8_t> chunk;
    for (const double fraction : fractions) {
        for (const int shift : {24, 16, 8, 0})
            chunk.push_back(static_cast<std::uint8_t>(std::lround(fraction * png_unit) >> shift));
    }
    return chunk;
}

ColourDescription read_gamma_and_chromaticities(const PngColourChunks& chunks, LostNames& lost) {
    ColourDescription colour;
    if (chunks.contains("gAMA")) {
        const std::vector<double> gamma = png_fractions(chunks.at("gAMA"), 1);
        for (const auto& [curve, exponent] : power_curves) {
            if (!gamma.empty() && std::abs(gamma[0] * exponent - 1) < 0.011) colour.transfer = curve;
        }
        if (colour.transfer == TransferCurve::unspecified) lost.add("the gamma");
    }
    if (chunks.contains("cHRM")) {
        Chromaticities stated{};
        std::ranges::copy(png_fractions(chunks.at("cHRM"), stated.size()), stated.begin());
        colour.primaries = primaries_at(stated).value_or(ColourPrimaries::unspecified);
        if (colour.primaries == ColourPrimaries::unspecified) lost.add("the chromaticities");
    }
    return colour;
}

/// The standard gives these values of gAMA and cHRM to sRGB, and many programs write them into every file.
bool stands_for_srgb(const ColourDescription& colour) {
    return (colour.primaries == ColourPrimaries::unspecified || colour.primaries == ColourPrimaries::bt709) &&
           (colour.transfer == TransferCurve::unspecified || colour.transfer == TransferCurve::gamma22);
}

}  // namespace

std::optional<ColourDescription> read_png_colour(const PngColourChunks& chunks, bool has_profile, LostNames& lost) {
    if (chunks.contains("cICP")) {
        const std::vector<std::uint8_t>& codes = chunks.at("cICP");
        if (codes.size() == 4 && codes[2] == 0 && codes[3] <= 1) {
            const ColourDescription colour{ColourPrimaries{codes[0]}, TransferCurve{codes[1]},
                                           MatrixCoefficients::identity, codes[3] == 1};
            if (colour != ColourDescription()) return colour;
        } else {
            lost.add("the colour code points (invalid)");
        }
    }
    if (has_profile) return std::nullopt;
    if (chunks.contains("sRGB")) return srgb_description;
    const ColourDescription colour = read_gamma_and_chromaticities(chunks, lost);
    return stands_for_srgb(colour) ? std::nullopt : std::optional(colour);
}

PngColourChunks png_colour_chunks(const ColourDescription& colour, bool has_profile) {
    constexpr std::uint8_t perceptual_intent = 0;
    if (colour == srgb_description && !has_profile) return {{"sRGB", {perceptual_intent}}};
    PngColourChunks chunks;
    const auto* power = std::ranges::find(power_curves, colour.transfer, [](const auto& curve) { return curve.first; });
    if (!has_profile && colour.full_range && power != power_curves.end()) {
        chunks["gAMA"] = chunk_of_fractions(std::array{1 / power->second});
        if (const auto chromaticities = chromaticities_of(colour.primaries))
            chunks["cHRM"] = chunk_of_fractions(*chromaticities);
        if (colour.primaries == ColourPrimaries::unspecified && !stands_for_srgb(colour)) return chunks;
    }
    chunks["cICP"] = {static_cast<std::uint8_t>(colour.primaries), static_cast<std::uint8_t>(colour.transfer), 0,
                      static_cast<std::uint8_t>(colour.full_range)};
    return chunks;
}

}  // namespace pelwave::detail
