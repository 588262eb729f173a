#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <pelwave/colour_description.hpp>
#include <pelwave/export.hpp>

namespace pelwave {

/// What the first components are. Without a profile or a description, `rgb` is sRGB, `grey` has its curve, and `sycc`
/// is its Y'CbCr. `lab` is CIELab under D50 as ICC codes it: L* from 0 to 100 and a* and b* from -128 to 127, each
/// over the whole range of unsigned samples.
enum class ColourSpace : std::uint8_t { unknown, grey, rgb, sycc, cmyk, other, lab };

/// Whether the component after the colours is their opacity.
enum class Alpha : std::uint8_t { none, straight, premultiplied };

constexpr double metres_per_inch = 0.0254;

/// In pixels per metre.
struct Resolution {
    double x = 0;
    double y = 0;

    bool operator==(const Resolution&) const = default;
};

/// What travels with a picture's samples from one form of file to another.
struct Metadata {
    ColourSpace colour_space = ColourSpace::unknown;
    std::vector<std::uint8_t> icc_profile{};
    Alpha alpha = Alpha::none;
    std::optional<Resolution> resolution = std::nullopt;
    std::string xmp{};
    /// From its TIFF header on.
    std::vector<std::uint8_t> exif{};
    /// A TIFF file of one pixel with the GeoTIFF tags, which is what GeoJP2 stores.
    std::vector<std::uint8_t> geotiff{};
    /// Says more of `grey`, `rgb` and `sycc`, where the file does.
    std::optional<ColourDescription> colour = std::nullopt;
    /// The georeferencing as GMLJP2 states it: its root instance, in UTF-8.
    std::string gml{};
    /// The names of what else the source holds, such as "2 XML boxes". Whatever writes a file warns that these are
    /// lost.
    std::vector<std::string> unread{};
    /// All that a DPX file holds besides its samples, so that `decode_files` can give it back byte for byte.
    std::vector<std::uint8_t> dpx{};

    bool operator==(const Metadata&) const = default;
};

/// What a container such as DICOM says of a codestream in it.
struct ContainerLabels {
    explicit ContainerLabels(Metadata stated, bool as_signed = false)
        : metadata(std::move(stated)), is_signed(as_signed) {}

    Metadata metadata;
    /// Whether the samples are in two's complement, even if the codestream calls them unsigned.
    bool is_signed;
    /// The component of each channel, if they are not in order.
    std::vector<int> order{};
    /// Whether halves become floats, so that all channels have one type.
    bool widens_halves = false;
};

/// What the metadata holds besides a common colour space, such as "the ICC profile, XMP", for warnings.
PELWAVE_API std::string to_string(const Metadata& metadata);

/// 0 where the space does not tell.
constexpr int colour_count(ColourSpace space) {
    if (space == ColourSpace::rgb || space == ColourSpace::sycc || space == ColourSpace::lab) return 3;
    return space == ColourSpace::grey ? 1 : space == ColourSpace::cmyk ? 4 : 0;
}

}  // namespace pelwave
