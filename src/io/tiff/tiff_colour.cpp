#include "io/tiff/tiff_colour.hpp"

#include <map>

#include <fmt/core.h>

#include "colour/primaries.hpp"
#include "io/colour_tags.hpp"

namespace pelwave::detail {

namespace {

/// Nothing if the tags are absent, or have no code point.
std::optional<ColourPrimaries> read_primaries(const TiffFile& file, ColourSpace space, LostNames& lost) {
    const auto* white = file.field<const float*>(TIFFTAG_WHITEPOINT);
    const auto* corners = file.field<const float*>(TIFFTAG_PRIMARYCHROMATICITIES);
    if (white == nullptr && corners == nullptr) return std::nullopt;
    // D50, to which Lab is relative.
    if (space == ColourSpace::lab && white != nullptr && std::hypot(white[0] - 0.3457, white[1] - 0.3585) < 0.002)
        return std::nullopt;
    Chromaticities stated = known_primaries[0].chromaticities;
    if (white != nullptr) std::copy_n(white, 2, stated.begin());
    if (corners != nullptr) std::copy_n(corners, 6, stated.begin() + 2);
    const std::optional<ColourPrimaries> primaries = primaries_at(stated);
    // Some programs write sRGB's into every file, which says no more than an untagged one does.
    if (primaries == ColourPrimaries::bt709 && space != ColourSpace::lab) return std::nullopt;
    if (primaries && space == ColourSpace::rgb) return primaries;
    lost.add(corners != nullptr ? "the chromaticities" : "the white point");
    return std::nullopt;
}

/// The tag is a table of the light for each sample value, once or for each colour.
TransferCurve read_transfer(const TiffFile& file, bool has_colours, LostNames& lost) {
    std::array<const std::uint16_t*, 3> tables{};
    if (TIFFGetField(file.get(), TIFFTAG_TRANSFERFUNCTION, &tables[0], &tables[1], &tables[2]) != 1)
        return TransferCurve::unspecified;
    const int bits = file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1);
    const auto follows = [&](auto&& light) {
        const int most = (1 << bits) - 1;
        for (const std::uint16_t* table : tables) {
            for (int value = 0; table != nullptr && value <= most; value += 1 + most / 256) {
                if (std::abs(table[value] / 65535.0 - light(value / static_cast<double>(most))) > 0.001) return false;
            }
        }
        return true;
    };
    if (has_colours && bits <= 16) {
        for (const auto& [curve, exponent] : power_curves) {
            if (follows([power = exponent](double signal) { return std::pow(signal, power); })) return curve;
        }
    }
    lost.add("the transfer function");
    return TransferCurve::unspecified;
}

/// libtiff applies the levels of YCbCr itself.
bool has_video_levels(const TiffFile& file, LostNames& lost) {
    const auto* levels = file.field<const float*>(TIFFTAG_REFERENCEBLACKWHITE);
    if (levels == nullptr || photometric_of(file) != PHOTOMETRIC_RGB) return false;
    const int bits = file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1);
    const auto are = [&](float black, float white) {
        return std::ranges::equal(std::span(levels, 6), std::array{black, white, black, white, black, white});
    };
    if (bits >= 8 && bits <= 16 &&
        are(static_cast<float>(video_levels(bits).first), static_cast<float>(video_levels(bits).second)))
        return true;
    // Those of YCbCr are often left over from a file that was.
    if (!are(0, std::ldexp(1.F, bits) - 1) && levels[2] != 128) lost.add("the reference black and white");
    return false;
}

}  // namespace

std::uint16_t photometric_of(const TiffFile& file) {
    const bool is_grey = file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1) < 3;
    const auto stated =
        file.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, is_grey ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    return stated == PHOTOMETRIC_YCBCR && is_grey ? PHOTOMETRIC_MINISBLACK : stated;
}

ColourSpace read_colour_space(const TiffFile& file, std::vector<std::string>& warnings) {
    static const std::map<int, const char*> names{{PHOTOMETRIC_SEPARATED, "inks other than CMYK"},
                                                  {PHOTOMETRIC_CIELAB, "CIELab"},
                                                  {PHOTOMETRIC_ICCLAB, "CIELab"},
                                                  {PHOTOMETRIC_ITULAB, "CIELab"},
                                                  {PHOTOMETRIC_CFA, "a colour filter mosaic"},
                                                  {PHOTOMETRIC_LOGLUV, "CIE XYZ"}};
    const int photometric = photometric_of(file);
    const int samples = file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
    if (photometric <= PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_MASK || photometric == PHOTOMETRIC_LOGL)
        return ColourSpace::grey;
    if (photometric == PHOTOMETRIC_PALETTE) return ColourSpace::rgb;
    if ((photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_YCBCR) && samples >= 3) return ColourSpace::rgb;
    const int bits = file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    if ((photometric == PHOTOMETRIC_CIELAB || photometric == PHOTOMETRIC_ICCLAB) && samples >= 3 &&
        (bits == 8 || bits == 16) &&
        file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT) == SAMPLEFORMAT_UINT) {
        return ColourSpace::lab;
    }
    if (photometric == PHOTOMETRIC_SEPARATED && samples >= 4 &&
        file.field<std::uint16_t>(TIFFTAG_INKSET, INKSET_CMYK) == INKSET_CMYK) {
        return ColourSpace::cmyk;
    }
    const auto name = names.find(photometric);
    warnings.push_back(fmt::format("the samples are kept as they are, but not that they stand for {}",
                                   name != names.end() ? name->second : fmt::format("colour space {}", photometric)));
    return ColourSpace::other;
}

std::optional<ColourDescription> read_colour_description(const TiffFile& file, ColourSpace space, LostNames& lost) {
    const bool has_colours = (space == ColourSpace::rgb || space == ColourSpace::grey) &&
                             photometric_of(file) != PHOTOMETRIC_PALETTE &&
                             photometric_of(file) != PHOTOMETRIC_MINISWHITE;
    const ColourDescription colour{
        .primaries = read_primaries(file, space, lost).value_or(ColourPrimaries::unspecified),
        .transfer = read_transfer(file, has_colours, lost),
        .full_range = !has_video_levels(file, lost)};
    return colour == ColourDescription() ? std::nullopt : std::optional(colour);
}

void write_colour_tags(TiffFile& file, const Metadata& metadata) {
    const ColourSpace space = metadata.colour_space;
    file.set(TIFFTAG_PHOTOMETRIC, space == ColourSpace::cmyk  ? PHOTOMETRIC_SEPARATED
                                  : space == ColourSpace::lab ? PHOTOMETRIC_CIELAB
                                  : space == ColourSpace::rgb ? PHOTOMETRIC_RGB
                                                              : PHOTOMETRIC_MINISBLACK);
    if (space == ColourSpace::cmyk) file.set(TIFFTAG_INKSET, INKSET_CMYK);
    const auto chromaticities = metadata.colour ? chromaticities_of(metadata.colour->primaries) : std::nullopt;
    if (!chromaticities || space != ColourSpace::rgb) return;
    const std::vector<float> values(chromaticities->begin(), chromaticities->end());
    file.set(TIFFTAG_WHITEPOINT, values.data());
    file.set(TIFFTAG_PRIMARYCHROMATICITIES, &values[2]);
}

void flip_lab_signs(std::span<std::uint8_t> rows, const Shape& shape) {
    const std::size_t sample_bytes = size_of(shape.format.type());
    const std::size_t top_byte = shape.format.bits() / 8 - 1;
    for (std::size_t pixel = 0; pixel < rows.size(); pixel += sample_bytes * shape.components()) {
        for (const std::size_t c : {1, 2}) rows[pixel + c * sample_bytes + top_byte] ^= 0x80;
    }
}

}  // namespace pelwave::detail
