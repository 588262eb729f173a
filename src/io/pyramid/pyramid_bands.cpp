#include "io/pyramid/pyramid_bands.hpp"

#include <cstring>

#include <pelwave/georeferencing.hpp>

#include "image/shape.hpp"
#include "support/arithmetic.hpp"

namespace pelwave::detail {

PyramidBands::PyramidBands(Device device, const Shape& shape, const Metadata& metadata, const TiledTiff& file,
                           CodeTiles code)
    : device_(std::move(device)),
      tile_(file.tile()),
      // A mean would mix the no-data value into its neighbours.
      filter_(no_data_value(metadata) ? Filter::nearest : Filter::area),
      code_(std::move(code)) {
    for (std::size_t level = 0; level < file.level_count(); ++level) {
        const Extent extent = file.extent_of(level);
        bands_.push_back({extent, HostImage(resized(shape, {round_up(extent.width, tile_.width), tile_.height}))});
    }
}

WritableView PyramidBands::free_rows() const {
    const Band& band = bands_[0];
    return band.pixels.view().crop(
        {0, band.rows, band.extent.width, std::min(tile_.height - band.rows, band.rows_left)});
}

void PyramidBands::add_rows(std::size_t level, std::size_t count) {
    Band& band = bands_[level];
    band.rows += count;
    band.rows_left -= count;
    if (band.rows < tile_.height && band.rows_left > 0) return;
    pad(band);
    const WritableView pixels = band.pixels.view();
    std::vector<HostView> tiles;
    for (std::size_t x = 0; x < band.extent.width; x += tile_.width)
        tiles.push_back(pixels.crop({x, 0, tile_.width, tile_.height}));
    code_(level, tiles);
    const std::size_t rows = divide_up(std::exchange(band.rows, 0), 2);
    if (level + 1 == bands_.size()) return;
    const Band& next = bands_[level + 1];
    resample(device_, pixels.crop({0, 0, 2 * next.extent.width, 2 * rows}),
             next.pixels.view().crop({0, next.rows, next.extent.width, rows}), filter_);
    add_rows(level + 1, rows);
}

void PyramidBands::pad(const Band& band) {
    const WritableView pixels = band.pixels.view();
    const Shape& shape = pixels.shape();
    const std::size_t pixel_bytes = shape.format.pixel_bytes();
    for (int plane = 0; plane < shape.planes; ++plane) {
        for (std::size_t y = 0; y < band.rows; ++y) {
            std::byte* const row = pixels.row(y, plane);
            for (std::size_t x = band.extent.width; x < shape.extent.width; ++x)
                std::memcpy(row + x * pixel_bytes, row + (x - 1) * pixel_bytes, pixel_bytes);
        }
        for (std::size_t y = band.rows; y < shape.extent.height; ++y)
            std::memcpy(pixels.row(y, plane), pixels.row(y - 1, plane), shape.row_bytes());
    }
}

}  // namespace pelwave::detail
