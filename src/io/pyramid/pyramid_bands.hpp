#pragma once

#include <functional>
#include <span>

#include <pelwave/filter.hpp>
#include <pelwave/host_view.hpp>

#include "io/pyramid/tiled_tiff.hpp"

namespace pelwave::detail {

/// Holds one row of tiles for each level of a pyramid. A full one is coded, and halved into the next.
class PyramidBands {
public:
    /// Takes a row of a level's tiles. Those at the edges are padded with their last pixels.
    using CodeTiles = std::function<void(std::size_t level, std::span<const HostView> tiles)>;

    PyramidBands(Device device, const Shape& shape, const Metadata& metadata, const TiledTiff& file, CodeTiles code);

    /// Where the picture's next rows go, as far as one row of tiles has room for them.
    [[nodiscard]] WritableView free_rows() const;
    void add_rows(std::size_t count) { add_rows(0, count); }

private:
    struct Band {
        Extent extent;
        HostImage pixels;
        /// The rows that it holds, and those of the level that are still to come.
        std::size_t rows = 0;
        std::size_t rows_left = extent.height;
    };

    void add_rows(std::size_t level, std::size_t count);
    static void pad(const Band& band);

    Device device_;
    Extent tile_;
    Filter filter_;
    CodeTiles code_;
    std::vector<Band> bands_;
};

}  // namespace pelwave::detail
