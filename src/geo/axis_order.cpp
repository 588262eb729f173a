#include "geo/axis_order.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "geo/xml.hpp"

namespace pelwave::detail {

namespace {

struct CrsName {
    int epsg_code = 0;
    /// Only URNs and OGC's addresses promise EPSG's order. The older forms have x to the east.
    bool has_epsg_order = false;
};

/// Of a compound name, the first part.
CrsName parse_crs_name(std::string_view stated) {
    std::string name = in_lower_case(stated);
    if (name.ends_with("crs84") || name == "crs:84") return {4326, false};
    const std::size_t authority = name.find("epsg");
    if (authority == std::string::npos || name.starts_with("gmljp2:")) return {};
    name.erase(std::min(name.find_first_of(",& ", authority), name.size()));
    CrsName crs{0, name.starts_with("urn:") || name.find("/def/crs") != std::string::npos};
    std::from_chars(name.data() + (name.find_last_not_of("0123456789") + 1), name.data() + name.size(), crs.epsg_code);
    return crs;
}

bool is_within(int code, int first, int last) {
    return code >= first && code <= last;
}

/// UTM on WGS 84, ETRS89 and NAD83, the two world Mercators, Lambert-93 and the British grid.
bool is_known_east_first(int code) {
    return is_within(code, 32601, 32660) || is_within(code, 32701, 32760) || is_within(code, 25828, 25838) ||
           is_within(code, 26901, 26923) || code == 3857 || code == 3395 || code == 2154 || code == 27700;
}

bool is_known_geographic(int code) {
    return is_within(code, 4120, 4216) || is_within(code, 4218, 4326);
}

bool is_known_projected(int code) {
    return is_within(code, 2000, 3818) || code >= 20100;
}

Geotransform with_axes_swapped(const Geotransform& t) {
    return {{t.corner.y, t.corner.x}, {t.across.y, t.across.x}, {t.down.y, t.down.x}};
}

/// Rows run east and follow each other to the south, give or take 45 degrees.
bool is_north_up(const Geotransform& t) {
    return t.across.x > std::abs(t.across.y) && -t.down.y > std::abs(t.down.x);
}

/// With x for the longitude. The picture's centre is tried, since the edges of a world map may lie past the poles.
bool could_be_degrees(const Geotransform& t, MapVector size) {
    const MapVector centre = t.at(size.x / 2, size.y / 2);
    return std::abs(centre.x) <= 360 && std::abs(centre.y) <= 90;
}

struct AxisOrder {
    bool is_north_first;
    bool is_sure;
};

AxisOrder axis_order(const StatedGrid& grid, const CrsName& crs, bool is_geographic) {
    const Geotransform& stated = grid.transform;
    const Geotransform swapped = with_axes_swapped(stated);
    if ((crs.epsg_code != 0 && !crs.has_epsg_order) || is_known_east_first(crs.epsg_code)) return {false, true};
    const std::string axis = in_lower_case(grid.first_axis_name);
    const bool says_east_first = axis.starts_with("east") || axis.starts_with("lon");
    // In the wrong order, a picture with north up would be both mirrored and turned on its side.
    if (is_north_up(swapped) && (!is_geographic || could_be_degrees(swapped, grid.size))) return {true, true};
    if (says_east_first) return {false, true};
    if (is_geographic) {
        // EPSG puts the latitude first, but some writers pay no heed.
        const bool is_heeded = !is_north_up(stated) && could_be_degrees(swapped, grid.size);
        return {is_heeded, is_heeded};
    }
    if (is_north_up(stated)) return {false, true};
    // Pictures are seldom mirrored, but for those stored from the south up.
    const bool is_south_up = stated.across.y == 0 && stated.across.x > 0;
    return {stated.determinant() > 0 && !is_south_up, false};
}

}  // namespace

EastFirstGrid east_first(const StatedGrid& grid) {
    const CrsName crs = parse_crs_name(grid.crs_name);
    const Geotransform swapped = with_axes_swapped(grid.transform);
    EastFirstGrid result{grid.transform, crs.epsg_code, is_known_geographic(crs.epsg_code)};
    if (crs.epsg_code != 0 && !result.is_geographic && !is_known_projected(crs.epsg_code)) {
        // A projected picture hardly ever lies within metres of its false origin, and then not with such small pixels.
        result.is_geographic = could_be_degrees(grid.transform, grid.size) || could_be_degrees(swapped, grid.size);
        if (result.is_geographic && std::hypot(swapped.across.x, swapped.across.y) > 0.01) {
            result.doubts.push_back(
                fmt::format("the GML's EPSG:{} is taken for a geographic CRS, since the coordinates could be degrees",
                            crs.epsg_code));
        }
    }
    const AxisOrder order = axis_order(grid, crs, result.is_geographic);
    if (order.is_north_first) result.transform = swapped;
    if (!order.is_sure) {
        const std::array names =
            result.is_geographic ? std::array{"longitude", "latitude"} : std::array{"easting", "northing"};
        result.doubts.push_back(fmt::format("the GML's axis order is not certain, and is taken for {} first",
                                            names[order.is_north_first ? 1 : 0]));
    }
    return result;
}

}  // namespace pelwave::detail
