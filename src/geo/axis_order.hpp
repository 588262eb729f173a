#pragma once

#include "geo/geotransform.hpp"

namespace pelwave::detail {

/// A grid as GML states it, in the order of its CRS's axes.
struct StatedGrid {
    Geotransform transform;
    /// 0 by 0 if it is not stated.
    MapVector size{};
    std::string crs_name{};
    std::string first_axis_name{};
};

/// The same as GeoTIFF wants it.
struct EastFirstGrid {
    Geotransform transform;
    /// 0 if the CRS has none.
    int epsg_code = 0;
    bool is_geographic = false;
    /// Warnings for what had to be guessed.
    std::vector<std::string> doubts{};
};

/// GML gives coordinates in the order of the CRS's EPSG definition, and GeoTIFF needs to know whether the CRS is
/// geographic. Without the EPSG database, both are told from the grid itself and from a few families of codes.
EastFirstGrid east_first(const StatedGrid& grid);

}  // namespace pelwave::detail
