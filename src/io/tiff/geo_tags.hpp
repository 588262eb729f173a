#pragma once

#include "io/tiff/tiff_file.hpp"

namespace pelwave::detail {

/// The GeoTIFF tags that the file has, with GDAL's own if there are any of those.
std::vector<std::uint32_t> geo_tags_of(const TiffFile& file);

void copy_geo_tags(const TiffFile& from, TiffFile& to);

/// A TIFF of one pixel with those tags, or nothing without any.
std::vector<std::uint8_t> geotiff_of(const TiffFile& file);

}  // namespace pelwave::detail
