#pragma once

#include <functional>
#include <string>
#include <vector>

#include <pelwave/export.hpp>
#include <pelwave/geometry.hpp>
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
};

/// Whether the content is a TIFF whose first picture is coded in JPEG 2000, as that of an Aperio slide may be.
PELWAVE_API bool is_jpeg2000_tiff(const Source& source);

}  // namespace pelwave
