#pragma once

#include <pelwave/georeferencing.hpp>

#include "geo/geotiff.hpp"

namespace pelwave::detail {

/// A point or a step in a CRS.
struct MapVector {
    double x = 0;
    double y = 0;

    MapVector operator+(const MapVector& other) const { return {x + other.x, y + other.y}; }
    MapVector operator*(double factor) const { return {x * factor, y * factor}; }
};

/// From pixels to a CRS.
struct Geotransform {
    /// The outer corner of the first pixel.
    MapVector corner;
    /// From one pixel to the next in its row, and in its column.
    MapVector across;
    MapVector down;

    /// World files and GML give the first pixel's centre.
    static Geotransform from_centre(MapVector centre, MapVector across, MapVector down) {
        return {centre + (across + down) * -0.5, across, down};
    }

    [[nodiscard]] MapVector at(double column, double row) const { return corner + across * column + down * row; }

    /// Negative where x points east and y north, unless the picture is mirrored.
    [[nodiscard]] double determinant() const { return across.x * down.y - across.y * down.x; }

    [[nodiscard]] Geotransform moved(const PixelMap& map) const {
        return {at(map.x, map.y), across * map.step_x, down * map.step_y};
    }
};

/// Whether the tags have a geotransform or ground control points.
bool has_place(const GeoTiff& tags);
bool has_crs(const GeoTiff& tags);

/// With x to the east, whatever the CRS's own order.
void set_place(GeoTiff& tags, const Geotransform& transform);

/// Returns false for a code that GeoTIFF cannot hold.
bool set_epsg_crs(GeoTiff& tags, int code, bool is_geographic);

/// By its EPSG code if it has one, else as a citation that GDAL and ArcGIS read. Returns false if it is not WKT.
bool set_wkt_crs(GeoTiff& tags, std::string_view wkt);

void move_place(GeoTiff& tags, const PixelMap& map);

}  // namespace pelwave::detail
