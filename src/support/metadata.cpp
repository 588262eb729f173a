#include <pelwave/metadata.hpp>

namespace pelwave {

std::string to_string(const Metadata& metadata) {
    std::string names;
    for (const auto& [is_there, name] : {std::pair(!metadata.icc_profile.empty(), "the ICC profile"),
                                         {metadata.colour_space == ColourSpace::cmyk, "the mark of CMYK"},
                                         {metadata.alpha != Alpha::none, "the mark of alpha"},
                                         {metadata.resolution.has_value(), "the resolution"},
                                         {!metadata.xmp.empty(), "XMP"},
                                         {!metadata.exif.empty(), "Exif"},
                                         {!metadata.geotiff.empty(), "the GeoTIFF tags"}}) {
        if (is_there) names += (names.empty() ? "" : ", ") + std::string(name);
    }
    return names;
}

}  // namespace pelwave
