#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <pelwave/stream.hpp>

#include "support/tiff_directory.hpp"

namespace pelwave::detail {

/// The tags of a GeoJP2 box (OGC 19-008, with the RPC tag and GDAL's two). An empty one is absent.
struct GeoTiff {
    std::vector<double> pixel_scale{};
    /// Six numbers each: column, row and value, then x, y and z.
    std::vector<double> tie_points{};
    /// Four rows of four.
    std::vector<double> transformation{};
    std::vector<std::uint16_t> keys{};
    std::vector<double> double_parameters{};
    std::string ascii_parameters{};
    std::vector<double> rpc{};
    std::string gdal_metadata{};
    std::string no_data{};

    bool operator==(const GeoTiff&) const = default;
};

/// Nothing if the tags are damaged. No bytes are no tags.
std::optional<GeoTiff> read_geotiff(const TiffDirectory& directory);
std::optional<GeoTiff> read_geotiff(ByteSpan bytes);

/// A TIFF of one pixel, or no bytes for no tags.
std::vector<std::uint8_t> write_geotiff(const GeoTiff& tags);

}  // namespace pelwave::detail
