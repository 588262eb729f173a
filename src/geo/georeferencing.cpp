#include <pelwave/georeferencing.hpp>

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <pelwave/reader.hpp>

#include "geo/band_items.hpp"
#include "geo/edit_geotiff.hpp"
#include "geo/gml.hpp"
#include "geo/plain_name.hpp"
#include "support/fail.hpp"
#include "support/rect.hpp"

namespace pelwave {

using namespace detail;

namespace {

void select_gml_fields(Metadata& metadata, std::span<const int> bands) {
    if (metadata.gml.empty()) return;
    if (Gml gml(metadata.gml); gml.select_fields(bands)) metadata.gml = gml.text();
}

void add_grid(GeoTiff& tags, const StatedGrid& stated, std::vector<std::string>& warnings) {
    if (has_place(tags) && has_crs(tags)) return;
    const EastFirstGrid grid = east_first(stated);
    warnings.insert(warnings.end(), grid.doubts.begin(), grid.doubts.end());
    if (!has_place(tags)) set_place(tags, grid.transform);
    if (has_crs(tags) || stated.crs_name.empty() || set_epsg_crs(tags, grid.epsg_code, grid.is_geographic)) return;
    warnings.push_back(fmt::format("the GML's CRS ({}) has no EPSG code that GeoTIFF holds, and is dropped",
                                   plain_name(stated.crs_name)));
}

}  // namespace

PixelMap pixel_map(const Box& part, Extent extent) {
    if (extent.pixels() == 0 || part.width == 0 || part.height == 0)
        fail(ErrorKind::argument, "a picture of no pixels has no place in another");
    const auto ratio = [](std::size_t a, std::size_t b) { return static_cast<double>(a) / static_cast<double>(b); };
    return {static_cast<double>(part.x), static_cast<double>(part.y), ratio(part.width, extent.width),
            ratio(part.height, extent.height), extent};
}

PixelMap pixel_map(const FileInfo& header, const Selection& selection) {
    if (selection.reduce < 0 || selection.reduce > 32) fail(ErrorKind::argument, "reduce must be from 0 to 32");
    const Box region = selection.region.value_or(Box::at({}, header.extent));
    const auto on_grid = [](std::size_t origin, std::size_t size, std::size_t start, std::size_t length) {
        start = std::min(start, size);
        return static_cast<std::int64_t>(origin + start + std::min(length, size - start));
    };
    const auto x = [&](std::size_t width) { return on_grid(header.origin.x, header.extent.width, region.x, width); };
    const auto y = [&](std::size_t height) { return on_grid(header.origin.y, header.extent.height, region.y, height); };
    const Rect area = Rect{x(0), y(0), x(region.width), y(region.height)}.band(selection.reduce);
    const double step = std::ldexp(1, selection.reduce);
    return {static_cast<double>(area.x0) * step - static_cast<double>(header.origin.x),
            static_cast<double>(area.y0) * step - static_cast<double>(header.origin.y), step, step, area.extent()};
}

std::vector<std::string> move_georeferencing(Metadata& metadata, const PixelMap& map) {
    if (!std::isfinite(map.x + map.y + map.step_x + map.step_y) || map.step_x <= 0 || map.step_y <= 0)
        fail(ErrorKind::argument, "a pixel map needs a finite corner, and finite steps above 0");
    std::vector<std::string> warnings;
    edit_geotiff(metadata, warnings, [&](GeoTiff& tags) {
        move_place(tags, map);
        if (drop_band_statistics(tags.gdal_metadata))
            warnings.emplace_back("the bands' statistics are true only of the whole picture, and are dropped");
    });
    if (metadata.gml.empty()) return warnings;
    Gml gml(metadata.gml);
    if (!gml.grid()) warnings.emplace_back("the GML has no rectified grid that could be moved, and is dropped");
    gml.move(map);
    metadata.gml = gml.grid() ? gml.text() : "";
    return warnings;
}

std::vector<std::string> select_bands(Metadata& metadata, std::span<const int> bands) {
    std::vector<std::string> warnings;
    edit_geotiff(metadata, warnings, [&](GeoTiff& tags) { warnings = select_band_items(tags.gdal_metadata, bands); });
    select_gml_fields(metadata, bands);
    return warnings;
}

std::vector<std::string> drop_band_metadata(Metadata& metadata) {
    std::vector<std::string> warnings;
    const std::string old_gml = metadata.gml;
    select_gml_fields(metadata, {});
    bool had_items = metadata.gml != old_gml;
    edit_geotiff(metadata, warnings, [&](GeoTiff& tags) {
        const std::string& items = tags.gdal_metadata;
        if (items.find("sample=") != std::string::npos || items.find("NODATA_VALUES") != std::string::npos) {
            had_items = true;
            select_band_items(tags.gdal_metadata, {});
        }
        if (!tags.no_data.empty()) warnings.emplace_back("the no-data value is dropped, since the samples change");
        tags.no_data.clear();
    });
    if (had_items)
        warnings.emplace_back("the bands' names, scales and other items are dropped, since the samples change");
    return warnings;
}

std::optional<std::string> no_data_value(const Metadata& metadata) {
    const std::optional<GeoTiff> tags = read_geotiff(metadata.geotiff);
    return tags && !tags->no_data.empty() ? std::optional(tags->no_data) : std::nullopt;
}

std::vector<std::string> gml_to_geotiff(Metadata& metadata) {
    if (metadata.gml.empty()) return {};
    const Gml gml(metadata.gml);
    metadata.gml.clear();
    const std::optional<StatedGrid>& grid = gml.grid();
    if (!grid) return {"the GML has no rectified grid that GeoTIFF could hold, and is dropped"};
    std::vector<std::string> warnings;
    edit_geotiff(metadata, warnings, [&](GeoTiff& tags) { add_grid(tags, *grid, warnings); });
    if (const std::string further = gml.further_content(); !further.empty()) {
        warnings.push_back(
            fmt::format("of the GML, only the grid and CRS are carried over, and not the rest, such as its {}",
                        plain_name(further)));
    }
    return warnings;
}

}  // namespace pelwave
