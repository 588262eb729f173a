#pragma once

#include <pelwave/metadata.hpp>

#include "geo/geotiff.hpp"

namespace pelwave::detail {

/// Tags that the edit leaves alone keep their bytes. Damaged ones count as none.
template <typename Edit>
void edit_geotiff(Metadata& metadata, std::vector<std::string>& warnings, Edit edit) {
    const std::optional<GeoTiff> old = read_geotiff(metadata.geotiff);
    GeoTiff tags = old.value_or(GeoTiff());
    edit(tags);
    if (tags != old) metadata.geotiff = write_geotiff(tags);
    if (!old) warnings.emplace_back("the GeoTIFF tags are damaged, and are dropped");
}

}  // namespace pelwave::detail
