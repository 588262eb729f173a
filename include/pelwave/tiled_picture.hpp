#pragma once

#include <functional>
#include <string>
#include <vector>

#include <pelwave/export.hpp>
#include <pelwave/geometry.hpp>
#include <pelwave/host_view.hpp>
#include <pelwave/metadata.hpp>
#include <pelwave/stream.hpp>

// Slides and other pictures that a container keeps as a grid of codestreams. A `Reader` opens them.
namespace pelwave {

struct PyramidLevel {
    Extent extent;
    /// Those at the right and the bottom may be padded, or cut off.
    Extent tile;
    /// Gives a tile's codestream, or no bytes for one that is absent. Tiles count row by row, and plane after plane.
    /// Any thread may call it.
    std::function<std::vector<std::uint8_t>(std::size_t tile)> read_tile;
    /// For a tile without a codestream: its samples in planes, if the container stores them as they are.
    std::function<std::optional<HostImage>(std::size_t tile)> read_samples = nullptr;
};

struct TiledPicture {
    /// The full size first.
    std::vector<PyramidLevel> levels;
    /// More than 1 if each component has tiles of its own.
    int planes = 1;
    /// With `sycc`, the tiles hold Y'CbCr.
    Metadata metadata{};
    /// The rest is for `FileInfo`.
    std::string file_format{};
    std::uint64_t bytes = 0;
    std::vector<std::string> comments{};
    std::vector<std::string> warnings{};
    /// As in `ContainerLabels`.
    std::vector<int> order{};
    bool widens_halves = false;
    /// The most columns and rows that a codestream may have beyond its tile.
    std::size_t padding = 0;
};

/// Whether the content is a TIFF whose first picture is coded in JPEG 2000, as that of an Aperio slide may be.
PELWAVE_API bool is_jpeg2000_tiff(const Source& source);
/// Whether it is OpenEXR whose first part is compressed with HTJ2K or LJ2K.
PELWAVE_API bool is_jpeg2000_exr(const Source& source);

}  // namespace pelwave
