#include <pelwave/metadata.hpp>

namespace pelwave {

std::string to_string(const Metadata& metadata) {
    // A new field stops this from compiling until it has a name here.
    const auto& [space, icc_profile, alpha, resolution, xmp, exif, geotiff, colour, gml, unread, dpx] = metadata;
    std::string names;
    const auto add = [&](const std::string& name) { names += (names.empty() ? "" : ", ") + name; };
    if (!icc_profile.empty()) add("the ICC profile");
    if (space == ColourSpace::cmyk) add("the mark of CMYK");
    if (space == ColourSpace::lab) add("the mark of CIELab");
    if (colour && !looks_like_srgb(*colour)) add("the colour description (" + to_string(*colour) + ")");
    if (alpha != Alpha::none) add("the mark of alpha");
    if (resolution) add("the resolution");
    if (!xmp.empty()) add("XMP");
    if (!exif.empty()) add("Exif");
    if (!geotiff.empty()) add("the GeoTIFF tags");
    if (!gml.empty()) add("the GML georeferencing");
    if (!dpx.empty()) add("the DPX header");
    for (const std::string& name : unread) add(name);
    return names;
}

}  // namespace pelwave
