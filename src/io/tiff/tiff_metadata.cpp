#include "io/tiff/tiff_metadata.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include <fmt/core.h>

#include "io/colour_tags.hpp"
#include "io/formats.hpp"
#include "io/rows.hpp"
#include "io/tiff/geo_tags.hpp"
#include "io/tiff/tiff_colour.hpp"
#include "io/tiff/tiff_pages.hpp"
#include "support/tiff_exif.hpp"

namespace pelwave::detail {

namespace {

using Names = std::vector<std::string>;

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

std::optional<Resolution> read_resolution(const TiffFile& file, LostNames& lost) {
    const double x = file.field<float>(TIFFTAG_XRESOLUTION);
    const double stated_y = file.field<float>(TIFFTAG_YRESOLUTION);
    const double y = stated_y > 0 ? stated_y : x;
    if (!(x > 0) || !std::isfinite(x + y)) return std::nullopt;
    const int unit = file.field<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    if (unit == RESUNIT_INCH) return Resolution{x / metres_per_inch, y / metres_per_inch};
    if (unit == RESUNIT_CENTIMETER) return Resolution{x * 100, y * 100};
    if (x != y) lost.add("the pixels' aspect ratio");
    return std::nullopt;
}

/// The tags that say how the samples are stored or sum them up, that are read elsewhere, or that name only the writer.
constexpr auto tags_of_no_loss = std::to_array<std::uint32_t>({TIFFTAG_SUBFILETYPE,
                                                               TIFFTAG_OSUBFILETYPE,
                                                               TIFFTAG_IMAGEWIDTH,
                                                               TIFFTAG_IMAGELENGTH,
                                                               TIFFTAG_BITSPERSAMPLE,
                                                               TIFFTAG_COMPRESSION,
                                                               TIFFTAG_PHOTOMETRIC,
                                                               TIFFTAG_THRESHHOLDING,
                                                               TIFFTAG_FILLORDER,
                                                               TIFFTAG_STRIPOFFSETS,
                                                               TIFFTAG_ORIENTATION,
                                                               TIFFTAG_SAMPLESPERPIXEL,
                                                               TIFFTAG_ROWSPERSTRIP,
                                                               TIFFTAG_STRIPBYTECOUNTS,
                                                               TIFFTAG_MINSAMPLEVALUE,
                                                               TIFFTAG_MAXSAMPLEVALUE,
                                                               TIFFTAG_XRESOLUTION,
                                                               TIFFTAG_YRESOLUTION,
                                                               TIFFTAG_PLANARCONFIG,
                                                               TIFFTAG_XPOSITION,
                                                               TIFFTAG_YPOSITION,
                                                               TIFFTAG_GROUP3OPTIONS,
                                                               TIFFTAG_GROUP4OPTIONS,
                                                               TIFFTAG_RESOLUTIONUNIT,
                                                               TIFFTAG_PAGENUMBER,
                                                               TIFFTAG_TRANSFERFUNCTION,
                                                               TIFFTAG_SOFTWARE,
                                                               TIFFTAG_PREDICTOR,
                                                               TIFFTAG_WHITEPOINT,
                                                               TIFFTAG_PRIMARYCHROMATICITIES,
                                                               TIFFTAG_TILEWIDTH,
                                                               TIFFTAG_TILELENGTH,
                                                               TIFFTAG_TILEOFFSETS,
                                                               TIFFTAG_TILEBYTECOUNTS,
                                                               TIFFTAG_BADFAXLINES,
                                                               TIFFTAG_CLEANFAXDATA,
                                                               TIFFTAG_CONSECUTIVEBADFAXLINES,
                                                               TIFFTAG_INKSET,
                                                               TIFFTAG_NUMBEROFINKS,
                                                               TIFFTAG_EXTRASAMPLES,
                                                               TIFFTAG_SAMPLEFORMAT,
                                                               TIFFTAG_SMINSAMPLEVALUE,
                                                               TIFFTAG_SMAXSAMPLEVALUE,
                                                               TIFFTAG_JPEGTABLES,
                                                               TIFFTAG_YCBCRCOEFFICIENTS,
                                                               TIFFTAG_YCBCRSUBSAMPLING,
                                                               TIFFTAG_YCBCRPOSITIONING,
                                                               TIFFTAG_REFERENCEBLACKWHITE,
                                                               TIFFTAG_XMLPACKET,
                                                               TIFFTAG_MATTEING,
                                                               TIFFTAG_DATATYPE,
                                                               TIFFTAG_IMAGEDEPTH,
                                                               TIFFTAG_TILEDEPTH,
                                                               TIFFTAG_ICCPROFILE,
                                                               TIFFTAG_LERC_PARAMETERS});

std::string tag_name(const TiffFile& file, std::uint32_t tag) {
    static const std::map<std::uint32_t, const char*> names{{TIFFTAG_EXIFIFD, "Exif"},
                                                            {TIFFTAG_GPSIFD, "the GPS position"},
                                                            {TIFFTAG_SUBIFD, "the pictures in SubIFDs"},
                                                            {TIFFTAG_RICHTIFFIPTC, "IPTC"},
                                                            {TIFFTAG_PHOTOSHOP, "Photoshop's resources"},
                                                            {TIFFTAG_IMAGESOURCEDATA, "Photoshop's layers"},
                                                            {TIFFTAG_GDAL_METADATA, "GDAL's metadata"},
                                                            {TIFFTAG_GDAL_NODATA, "the no-data value"}};
    if (const auto name = names.find(tag); name != names.end()) return name->second;
    const TIFFField* field = TIFFFindField(file.get(), tag, TIFF_ANY);
    return field != nullptr ? TIFFFieldName(field) : fmt::format("Tag {}", tag);
}

/// Goes by the stored directory, since libtiff lists only some of the tags that it reads.
void name_lost_tags(TiffFile& file, const TiffDirectory& directory, bool has_exif, LostNames& lost) {
    std::set<std::uint32_t> no_loss(tags_of_no_loss.begin(), tags_of_no_loss.end());
    for (const std::uint32_t tag : geo_tags_of(file)) no_loss.insert(tag);
    if (photometric_of(file) == PHOTOMETRIC_PALETTE) no_loss.insert(TIFFTAG_COLORMAP);
    for (const TiffDirectory::Entry& entry : directory.entries()) {
        const bool is_old_jpeg = entry.tag >= TIFFTAG_JPEGPROC && entry.tag <= TIFFTAG_JPEGACTABLES;
        const bool is_empty = entry.count == 0 || (entry.type == TiffType::ascii && entry.count == 1);
        if (is_old_jpeg || is_empty || no_loss.contains(entry.tag)) continue;
        if (has_exif && belongs_in_exif(directory, entry.tag)) continue;
        entry.tag == TIFFTAG_IMAGEDESCRIPTION ? name_lost_description(directory.text(entry.tag), lost)
                                              : lost.add(tag_name(file, entry.tag));
    }
    if (file.field<float>(TIFFTAG_XPOSITION) != 0 || file.field<float>(TIFFTAG_YPOSITION) != 0)
        lost.add("the position");
    // libtiff tells of a tag that it cannot read only in words, with the name in quotes.
    for (const std::string& warning : file.take_warnings()) {
        const std::size_t first = warning.find('"') + 1;
        if (first > 0 && warning.ends_with("tag ignored"))
            lost.add(fmt::format("{} (damaged)", warning.substr(first, warning.find('"', first) - first)));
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

Metadata read_tiff_metadata(TiffFile& file, const TiffDirectory& directory, Names& warnings) {
    LostNames lost;
    const ByteSpan profile = file.bytes(TIFFTAG_ICCPROFILE);
    const ByteSpan xmp = file.bytes(TIFFTAG_XMLPACKET);
    Metadata metadata{.colour_space = read_colour_space(file, warnings),
                      .icc_profile = {profile.begin(), profile.end()},
                      .resolution = read_resolution(file, lost),
                      .xmp = {xmp.begin(), xmp.end()},
                      .geotiff = geotiff_of(file)};
    metadata.xmp.erase(metadata.xmp.find_last_not_of('\0') + 1);
    read_alpha(file, metadata, warnings);
    if (profile.empty()) metadata.colour = read_colour_description(file, metadata.colour_space, lost);
    unwrap_description(metadata);
    metadata.exif = exif_of(directory).value_or(std::vector<std::uint8_t>());
    name_lost_tags(file, directory, !metadata.exif.empty(), lost);
    lost.warn(warnings);
    if (const int orientation = file.field<std::uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
        orientation != ORIENTATION_TOPLEFT) {
        warnings.push_back(unapplied_orientation(orientation));
    }
    return metadata;
}

void write_tiff_metadata(TiffFile& file, int components, const Metadata& metadata) {
    const int colours = colour_count(metadata.colour_space);
    write_colour_tags(file, metadata);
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
