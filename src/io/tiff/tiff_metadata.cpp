#include "io/tiff/tiff_metadata.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include <fmt/core.h>

#include "io/rows.hpp"
#include "io/tiff/geo_tags.hpp"

namespace pelwave::detail {

namespace {

using Names = std::vector<std::string>;

ColourSpace read_colour_space(const TiffFile& file, Names& warnings) {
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

void read_alpha(const TiffFile& file, Metadata& metadata, Names& warnings) {
    std::uint16_t count = 0;
    const std::uint16_t* kinds = nullptr;
    TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
    const int components =
        file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1) + (photometric_of(file) == PHOTOMETRIC_PALETTE ? 2 : 0);
    for (int extra = 0; extra < count; ++extra) {
        if (kinds[extra] == EXTRASAMPLE_UNSPECIFIED) continue;
        const int component = components - count + extra;
        const int colours = colour_count(metadata.colour_space);
        // Bands of no stated colour count as the colours if alpha comes after them all.
        const bool ends_bands = colours <= 1 && component > 0 && component == components - 1;
        if (metadata.alpha != Alpha::none || (!ends_bands && (colours == 0 || component != colours))) {
            warnings.push_back(fmt::format("component {} is kept, but not that it is alpha", component));
            return;
        }
        if (component != colours) metadata.colour_space = ColourSpace::other;
        metadata.alpha = kinds[extra] == EXTRASAMPLE_ASSOCALPHA ? Alpha::premultiplied : Alpha::straight;
    }
}

std::optional<Resolution> read_resolution(const TiffFile& file, Names& lost) {
    const double x = file.field<float>(TIFFTAG_XRESOLUTION);
    const double stated_y = file.field<float>(TIFFTAG_YRESOLUTION);
    const double y = stated_y > 0 ? stated_y : x;
    if (!(x > 0) || !std::isfinite(x + y)) return std::nullopt;
    const int unit = file.field<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    if (unit == RESUNIT_INCH) return Resolution{x / metres_per_inch, y / metres_per_inch};
    if (unit == RESUNIT_CENTIMETER) return Resolution{x * 100, y * 100};
    if (x != y) lost.emplace_back("the pixels' aspect ratio");
    return std::nullopt;
}

/// Every tag beyond those that say how the samples are stored is either carried, or no loss, or named.
void name_lost_tags(TiffFile& file, const Metadata& metadata, Names& lost) {
    static const std::map<std::uint32_t, const char*> names{{TIFFTAG_EXIFIFD, "Exif"},
                                                            {TIFFTAG_GPSIFD, "the GPS position"},
                                                            {TIFFTAG_RICHTIFFIPTC, "IPTC"},
                                                            {TIFFTAG_PHOTOSHOP, "Photoshop's resources"},
                                                            {TIFFTAG_IMAGESOURCEDATA, "Photoshop's layers"},
                                                            {TIFFTAG_GDAL_METADATA, "GDAL's metadata"},
                                                            {TIFFTAG_GDAL_NODATA, "the no-data value"}};
    std::set<std::uint32_t> no_loss{TIFFTAG_ICCPROFILE, TIFFTAG_XMLPACKET,         TIFFTAG_SOFTWARE,
                                    TIFFTAG_INKSET,     TIFFTAG_YCBCRCOEFFICIENTS, TIFFTAG_PREDICTOR,
                                    TIFFTAG_JPEGTABLES, TIFFTAG_LERC_PARAMETERS};
    for (const std::uint32_t tag : geo_tags_of(file)) no_loss.insert(tag);
    if (!metadata.icc_profile.empty()) no_loss.insert({TIFFTAG_WHITEPOINT, TIFFTAG_PRIMARYCHROMATICITIES});
    for (int index = 0; index < TIFFGetTagListCount(file.get()); ++index) {
        const std::uint32_t tag = TIFFGetTagListEntry(file.get(), index);
        const auto name = names.find(tag);
        if (!no_loss.contains(tag))
            lost.emplace_back(name != names.end() ? name->second : TIFFFieldName(TIFFFieldWithTag(file.get(), tag)));
    }
    if (file.field<float>(TIFFTAG_XPOSITION) != 0 || file.field<float>(TIFFTAG_YPOSITION) != 0)
        lost.emplace_back("the position");
    if (std::array<const std::uint16_t*, 3> curves{};
        TIFFGetField(file.get(), TIFFTAG_TRANSFERFUNCTION, &curves[0], &curves[1], &curves[2]) == 1) {
        lost.emplace_back("the transfer function");
    }
    // libtiff tells of a tag that it cannot read only in words, with the name in quotes.
    for (const std::string& warning : file.take_warnings()) {
        const std::size_t first = warning.find('"') + 1;
        if (first > 0 && warning.ends_with("tag ignored"))
            lost.push_back(fmt::format("{} (damaged)", warning.substr(first, warning.find('"', first) - first)));
    }
}

/// Whole dots per inch come back from PNG and JP2 a little off.
void write_resolution(TiffFile& file, const Resolution& resolution) {
    const auto whole_dots = [](double per_metre) { return std::round(per_metre * metres_per_inch); };
    const auto is_whole = [&](double per_metre) {
        return std::abs(whole_dots(per_metre) / (per_metre * metres_per_inch) - 1) < 2e-4;
    };
    const bool in_inches = is_whole(resolution.x) && is_whole(resolution.y);
    file.set(TIFFTAG_RESOLUTIONUNIT, in_inches ? RESUNIT_INCH : RESUNIT_CENTIMETER);
    file.set(TIFFTAG_XRESOLUTION, in_inches ? whole_dots(resolution.x) : resolution.x / 100);
    file.set(TIFFTAG_YRESOLUTION, in_inches ? whole_dots(resolution.y) : resolution.y / 100);
}

}  // namespace

std::uint16_t photometric_of(const TiffFile& file) {
    const bool is_grey = file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1) < 3;
    const auto stated =
        file.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, is_grey ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    return stated == PHOTOMETRIC_YCBCR && is_grey ? PHOTOMETRIC_MINISBLACK : stated;
}

Metadata read_tiff_metadata(TiffFile& file, Names& warnings) {
    Names lost;
    const ByteSpan profile = file.bytes(TIFFTAG_ICCPROFILE);
    const ByteSpan xmp = file.bytes(TIFFTAG_XMLPACKET);
    Metadata metadata{.colour_space = read_colour_space(file, warnings),
                      .icc_profile = {profile.begin(), profile.end()},
                      .resolution = read_resolution(file, lost),
                      .xmp = {xmp.begin(), xmp.end()},
                      .geotiff = geotiff_of(file)};
    metadata.xmp.erase(metadata.xmp.find_last_not_of('\0') + 1);
    read_alpha(file, metadata, warnings);
    name_lost_tags(file, metadata, lost);
    if (!lost.empty()) warnings.push_back("not carried over: " + listed(lost));
    if (const int orientation = file.field<std::uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
        orientation != ORIENTATION_TOPLEFT) {
        warnings.push_back(
            fmt::format("the orientation ({}) is not carried over: the picture is kept as it is stored, "
                        "and shows turned or mirrored",
                        orientation));
    }
    return metadata;
}

void flip_lab_signs(std::span<std::uint8_t> rows, const Shape& shape) {
    const std::size_t sample_bytes = size_of(shape.format.type());
    const std::size_t top_byte = shape.format.bits() / 8 - 1;
    for (std::size_t pixel = 0; pixel < rows.size(); pixel += sample_bytes * shape.components()) {
        for (const std::size_t c : {1, 2}) rows[pixel + c * sample_bytes + top_byte] ^= 0x80;
    }
}

void write_tiff_metadata(TiffFile& file, int components, const Metadata& metadata) {
    const int colours = colour_count(metadata.colour_space);
    file.set(TIFFTAG_PHOTOMETRIC, colours == 4                                ? PHOTOMETRIC_SEPARATED
                                  : metadata.colour_space == ColourSpace::lab ? PHOTOMETRIC_CIELAB
                                  : colours == 3                              ? PHOTOMETRIC_RGB
                                                                              : PHOTOMETRIC_MINISBLACK);
    if (colours == 4) file.set(TIFFTAG_INKSET, INKSET_CMYK);
    std::vector<std::uint16_t> extras(components - std::max(colours, 1), EXTRASAMPLE_UNSPECIFIED);
    if (metadata.alpha != Alpha::none) {
        (colours == 0 ? extras.back() : extras.front()) =
            metadata.alpha == Alpha::straight ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_ASSOCALPHA;
    }
    if (!extras.empty()) file.set(TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()), extras.data());
    const auto set_bytes = [&](std::uint32_t tag, ByteSpan bytes) {
        if (!bytes.empty()) file.set(tag, static_cast<std::uint32_t>(bytes.size()), bytes.data());
    };
    set_bytes(TIFFTAG_ICCPROFILE, metadata.icc_profile);
    set_bytes(TIFFTAG_XMLPACKET, as_byte_span(metadata.xmp));
    if (metadata.resolution) write_resolution(file, *metadata.resolution);
    if (metadata.geotiff.empty()) return;
    const MemorySource geotiff(metadata.geotiff);
    copy_geo_tags(TiffFile(geotiff), file);
}

}  // namespace pelwave::detail
