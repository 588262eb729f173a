#include "codestream/block_grids.hpp"

#include "support/band_order.hpp"

namespace pelwave::detail {

Rect ResolutionGeometry::band_area(int band) const {
    return area.band(band_level(coding.levels, band), band_orientation(band));
}

Rect ResolutionGeometry::precincts() const {
    const SizeLog2 size = coding.precinct(resolution);
    return area.band(coding.levels - resolution).cells(size.width, size.height);
}

SizeLog2 ResolutionGeometry::precinct_in_bands() const {
    const SizeLog2 size = coding.precinct(resolution);
    return resolution == 0 ? size : SizeLog2{size.width - 1, size.height - 1};
}

SizeLog2 ResolutionGeometry::block_size() const {
    const SizeLog2 precinct = precinct_in_bands();
    return {std::min(coding.block.width, precinct.width), std::min(coding.block.height, precinct.height)};
}

void BlockGrids::add_precinct(const ResolutionGeometry& geometry, std::int64_t column, std::int64_t row) {
    const SizeLog2 size = geometry.precinct_in_bands();
    const Rect cell = Rect::cell(column, row, size.width, size.height);
    for (int band = geometry.first_band(); band <= geometry.last_band(); ++band) {
        add_grid(cell.intersect(geometry.band_area(band)), band, geometry.block_size());
    }
}

void BlockGrids::add_grid(const Rect& area, int band, SizeLog2 block) {
    if (area.empty()) return;
    const Rect cells = area.cells(block.width, block.height);
    auto columns = static_cast<std::uint32_t>(cells.width());
    auto rows = static_cast<std::uint32_t>(cells.height());
    grids_.push_back({area, block_count_, columns, rows, static_cast<std::uint32_t>(node_parents_.size()),
                      static_cast<std::uint8_t>(band), static_cast<std::uint8_t>(block.width),
                      static_cast<std::uint8_t>(block.height)});
    block_count_ += columns * rows;

    for (; columns * rows > 1; columns = divide_up(columns, 2), rows = divide_up(rows, 2)) {
        const auto next_level = static_cast<std::uint32_t>(node_parents_.size()) + columns * rows;
        for (std::uint32_t y = 0; y < rows; ++y) {
            for (std::uint32_t x = 0; x < columns; ++x) {
                node_parents_.push_back(next_level + y / 2 * divide_up(columns, 2) + x / 2);
            }
        }
    }
    node_parents_.push_back(no_index);
}

}  // namespace pelwave::detail
