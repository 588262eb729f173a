#include "geo/geotransform.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace pelwave::detail {

namespace {

namespace geo_key {
constexpr std::uint16_t model_type = 1024, raster_type = 1025, geographic_crs = 2048, projected_crs = 3072,
                        projected_citation = 3073;
}

constexpr std::uint16_t projected_model = 1, geographic_model = 2, user_defined = 32767;
constexpr std::uint16_t pixel_is_area = 1, pixel_is_point = 2;

/// The directory is a header of four numbers, and then four for each key: its number, tag, count and value.
std::uint16_t key_value(const GeoTiff& tags, std::uint16_t key) {
    for (std::size_t i = 4; i + 4 <= tags.keys.size(); i += 4) {
        if (tags.keys[i] == key && tags.keys[i + 1] == 0) return tags.keys[i + 3];
    }
    return 0;
}

/// Where raster coordinate 0 lies in the first pixel.
double raster_origin(const GeoTiff& tags) {
    return key_value(tags, geo_key::raster_type) == pixel_is_point ? 0.5 : 0;
}

void set_crs_keys(GeoTiff& tags, std::uint16_t model, std::array<std::uint16_t, 4> crs) {
    const std::uint16_t raster = raster_origin(tags) == 0 ? pixel_is_area : pixel_is_point;
    tags.keys = {1, 1, 0, 3, geo_key::model_type, 0, 1, model, geo_key::raster_type, 0, 1, raster};
    tags.keys.insert(tags.keys.end(), crs.begin(), crs.end());
    tags.double_parameters.clear();
    tags.ascii_parameters.clear();
}

/// Of the CRS itself, and not of its datum or unit. 0 if it has none.
int epsg_code_in(std::string_view wkt) {
    constexpr std::string_view authority = "\"EPSG\"";
    int depth = 0;
    bool is_quoted = false;
    for (std::size_t i = 0; i < wkt.size(); ++i) {
        const std::string_view before = wkt.substr(0, i);
        if (depth == 2 && wkt.substr(i).starts_with(authority) &&
            (before.ends_with("AUTHORITY[") || before.ends_with("ID["))) {
            const std::size_t digits = std::min(wkt.find_first_not_of(", \"", i + authority.size()), wkt.size());
            int code = 0;
            std::from_chars(wkt.data() + digits, wkt.data() + wkt.size(), code);
            return code;
        }
        is_quoted ^= wkt[i] == '"';
        if (!is_quoted) depth += (wkt[i] == '[' ? 1 : 0) - (wkt[i] == ']' ? 1 : 0);
    }
    return 0;
}

/// The map between raster coordinates whose 0 lies that far into the first pixel.
PixelMap counted_from(double origin, PixelMap map) {
    map.x += origin * (map.step_x - 1);
    map.y += origin * (map.step_y - 1);
    return map;
}

void move_tie_points(GeoTiff& tags, const PixelMap& map) {
    std::vector<double>& points = tags.tie_points;
    std::vector<double>& scale = tags.pixel_scale;
    // Many readers expect a lone tie point at the corner. They disagree on what a negative scale means.
    if (points.size() == 6 && scale.size() >= 2 && scale[1] > 0) {
        points[3] += (map.x - points[0]) * scale[0];
        points[4] -= (map.y - points[1]) * scale[1];
        points[0] = points[1] = 0;
    } else {
        for (std::size_t i = 0; i + 6 <= points.size(); i += 6) {
            points[i] = (points[i] - map.x) / map.step_x;
            points[i + 1] = (points[i + 1] - map.y) / map.step_y;
        }
    }
    if (scale.size() < 2) return;
    scale[0] *= map.step_x;
    scale[1] *= map.step_y;
}

void move_transformation(std::vector<double>& matrix, const PixelMap& map) {
    for (std::size_t row = 0; row + 4 <= matrix.size(); row += 4) {
        matrix[row + 3] += matrix[row] * map.x + matrix[row + 1] * map.y;
        matrix[row] *= map.step_x;
        matrix[row + 1] *= map.step_y;
    }
}

void move_rpc(std::vector<double>& rpc, const PixelMap& map) {
    constexpr std::size_t line_offset = 2, sample_offset = 3, line_scale = 7, sample_scale = 8;
    if (rpc.size() <= sample_scale) return;
    rpc[line_offset] = (rpc[line_offset] - map.y) / map.step_y;
    rpc[sample_offset] = (rpc[sample_offset] - map.x) / map.step_x;
    rpc[line_scale] /= map.step_y;
    rpc[sample_scale] /= map.step_x;
}

}  // namespace

bool has_place(const GeoTiff& tags) {
    return !tags.tie_points.empty() || !tags.transformation.empty();
}

bool has_crs(const GeoTiff& tags) {
    return key_value(tags, geo_key::model_type) != 0 || key_value(tags, geo_key::geographic_crs) != 0 ||
           key_value(tags, geo_key::projected_crs) != 0;
}

void set_place(GeoTiff& tags, const Geotransform& transform) {
    const MapVector origin = transform.at(raster_origin(tags), raster_origin(tags));
    const MapVector& across = transform.across;
    const MapVector& down = transform.down;
    tags.pixel_scale = tags.tie_points = tags.transformation = {};
    if (across.y == 0 && down.x == 0 && across.x > 0 && down.y < 0) {
        tags.pixel_scale = {across.x, -down.y, 0};
        tags.tie_points = {0, 0, 0, origin.x, origin.y, 0};
    } else {
        tags.transformation = {across.x, down.x, 0, origin.x, across.y, down.y, 0, origin.y, 0, 0, 0, 0, 0, 0, 0, 1};
    }
}

bool set_epsg_crs(GeoTiff& tags, int code, bool is_geographic) {
    if (code < 1024 || code >= user_defined) return false;
    set_crs_keys(
        tags, is_geographic ? geographic_model : projected_model,
        {is_geographic ? geo_key::geographic_crs : geo_key::projected_crs, 0, 1, static_cast<std::uint16_t>(code)});
    return true;
}

bool set_wkt_crs(GeoTiff& tags, std::string_view wkt) {
    const std::size_t start = wkt.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
    const std::size_t end = wkt.rfind(']');
    if (end == std::string_view::npos || std::isupper(static_cast<unsigned char>(wkt[start])) == 0) return false;
    wkt = wkt.substr(start, end + 1 - start);
    const bool is_geographic = wkt.starts_with("GEOG");
    if ((is_geographic || wkt.starts_with("PROJ")) && set_epsg_crs(tags, epsg_code_in(wkt), is_geographic)) return true;

    const std::string citation = "ESRI PE String = " + std::string(wkt) + "|";
    constexpr std::size_t longest_that_gdal_reads = 2399;
    if (citation.size() > longest_that_gdal_reads) return false;
    constexpr std::uint16_t ascii_parameters = 34737;
    set_crs_keys(tags, user_defined,
                 {geo_key::projected_citation, ascii_parameters, static_cast<std::uint16_t>(citation.size()), 0});
    tags.ascii_parameters = citation;
    return true;
}

void move_place(GeoTiff& tags, const PixelMap& map) {
    const PixelMap raster = counted_from(raster_origin(tags), map);
    move_tie_points(tags, raster);
    move_transformation(tags.transformation, raster);
    // RPCs always count from the first pixel's centre.
    move_rpc(tags.rpc, counted_from(0.5, map));
}

}  // namespace pelwave::detail
