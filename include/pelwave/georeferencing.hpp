#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <pelwave/export.hpp>
#include <pelwave/geometry.hpp>
#include <pelwave/metadata.hpp>

// Keeps `Metadata::geotiff` and `Metadata::gml` true as a picture changes. Damaged metadata never throws: the
// functions return warnings, which name whatever they drop or are not sure of.
namespace pelwave {

struct FileInfo;
struct Selection;

/// Where a new picture lies in the one that it is made from. Pixel (0, 0) covers the square from 0 to 1.
struct PixelMap {
    /// The new picture's top left corner, in the old one's pixels.
    double x = 0;
    double y = 0;
    /// How many old pixels a new one spans.
    double step_x = 1;
    double step_y = 1;
    /// The new picture's.
    Extent extent{};
};

/// For `part` of a picture, resized to `extent`.
PELWAVE_API PixelMap pixel_map(const Box& part, Extent extent);

/// For what decoding a selection gives, with the header of the whole file. Decoding applies this by itself.
PELWAVE_API PixelMap pixel_map(const FileInfo& header, const Selection& selection);

/// Moves and scales the origin, matrix, tie points, RPCs and GML grid. Statistics of the bands are dropped.
PELWAVE_API std::vector<std::string> move_georeferencing(Metadata& metadata, const PixelMap& map);

/// Gives band i the name, scale, offset and other items of band `bands[i]`.
PELWAVE_API std::vector<std::string> select_bands(Metadata& metadata, std::span<const int> bands);

/// For samples whose values change: drops the no-data value and the bands' items, and keeps the place.
PELWAVE_API std::vector<std::string> drop_band_metadata(Metadata& metadata);

/// The value of pixels that hold no data, as GDAL's tag spells it.
PELWAVE_API std::optional<std::string> no_data_value(const Metadata& metadata);

/// For a file that holds GeoTIFF tags and no GML. Adds the GML's grid and CRS where the tags have none, and clears
/// `gml`. The warnings name what else it held.
PELWAVE_API std::vector<std::string> gml_to_geotiff(Metadata& metadata);

/// Finds the files beside pictures that describe them: world files, .prj, .aux.xml and others. It looks up a few
/// names for the first pictures of a folder, and then lists the folder once. It is thread-safe.
class PELWAVE_API SidecarFinder {
public:
    [[nodiscard]] std::vector<std::filesystem::path> beside(const std::filesystem::path& picture);

private:
    struct Folder {
        int pictures = 0;
        std::optional<std::set<std::string>> names;
    };

    std::mutex mutex_;
    std::map<std::filesystem::path, Folder> folders_;
};

/// Adds what sidecars say to the GeoTIFF tags. As in GDAL, .aux.xml goes before the picture's own georeferencing, and
/// that before a world file. If the metadata has been moved, `map` says how.
PELWAVE_API std::vector<std::string> add_sidecars(Metadata& metadata, std::span<const std::filesystem::path> sidecars,
                                                  const PixelMap& map = {});

/// The warning for an output that takes nothing from the sidecars, if there are any.
PELWAVE_API std::vector<std::string> name_sidecars(std::span<const std::filesystem::path> sidecars);

}  // namespace pelwave
