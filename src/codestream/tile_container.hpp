#pragma once

#include <pelwave/tiled_picture.hpp>

#include "support/exr_header.hpp"
#include "support/tiff_directory.hpp"

namespace pelwave::detail {

/// A file whose pictures are grids of codestreams.
class TileContainer {
public:
    virtual ~TileContainer() = default;

    [[nodiscard]] virtual std::size_t page_count() const = 0;
    /// Reads and checks its tables of tiles.
    [[nodiscard]] virtual TiledPicture page(std::size_t index) const = 0;
};

/// By its signature alone.
inline bool may_be_tile_container(const Source& source) {
    return is_tiff(source) || is_exr(source);
}

std::shared_ptr<const TileContainer> open_exr_container(std::shared_ptr<const Source> source);

}  // namespace pelwave::detail
