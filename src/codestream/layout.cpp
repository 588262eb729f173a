#include "codestream/layout.hpp"

#include "codestream/headers.hpp"
#include "codestream/progression.hpp"
#include "support/band_order.hpp"

namespace pelwave::detail {

namespace {

double cell_count(const Rect& area, SizeLog2 cell) {
    const Rect cells = area.cells(cell.width, cell.height);
    return static_cast<double>(cells.width()) * static_cast<double>(cells.height());
}

/// A precinct's size in its bands, which above the lowest resolution have half the resolution's.
SizeLog2 precinct_in_bands(const ComponentCoding& coding, int resolution) {
    const SizeLog2 size = coding.precinct(resolution);
    return resolution == 0 ? size : SizeLog2{size.width - 1, size.height - 1};
}

SizeLog2 block_size(const ComponentCoding& coding, int resolution) {
    const SizeLog2 precinct = precinct_in_bands(coding, resolution);
    return {std::min(coding.block.width, precinct.width), std::min(coding.block.height, precinct.height)};
}

int first_band(int resolution) {
    return resolution == 0 ? 0 : 3 * resolution - 2;
}

Rect area_of_band(const Rect& component, int levels, int band) {
    return component.band(band_level(levels, band), band_orientation(band));
}

/// Counts by arithmetic, so that a header past a limit costs neither the time nor the memory that it asks for.
void check_counts(const Parameters& parameters, const ParseLimits& limits) {
    const ImageSize& size = parameters.size;
    double resolutions = 0;
    double precincts = 0;
    double blocks = 0;
    double packets = 0;
    double ordered = 0;
    for (std::size_t t = 0; t < size.tile_count(); ++t) {
        const TileParameters& tile = parameters.tile(t);
        const auto volumes = static_cast<double>(std::max<std::size_t>(tile.volumes.size(), 1));
        for (std::size_t c = 0; c < size.components.size(); ++c) {
            const ComponentCoding& coding = tile.components[c].coding;
            const Rect area = size.component_area(size.tile_area(t), c);
            for (int r = 0; r <= coding.levels; ++r) {
                const double own_precincts = cell_count(area.band(coding.levels - r), coding.precinct(r));
                double own_blocks = 0;
                for (int band = first_band(r); band <= 3 * r; ++band) {
                    own_blocks += cell_count(area_of_band(area, coding.levels, band), block_size(coding, r));
                }
                precincts += own_precincts;
                blocks += own_blocks;
                ordered += own_precincts * volumes;
                packets += std::max(own_precincts * volumes, own_blocks) * tile.layers;
            }
            resolutions += coding.levels + 1;
            check_limit(resolutions, limits.resolutions, "resolutions in all its tile-components");
        }
    }
    // Indices have 32 bits, whatever the limits are.
    constexpr std::uint64_t most_indices = std::uint64_t{1} << 30;
    check_limit(precincts, std::min(limits.precincts, most_indices), "precincts");
    check_limit(ordered / 8, std::min(limits.precincts, most_indices / 8), "precincts times progression changes / 8");
    check_limit(blocks, std::min(limits.blocks, most_indices), "code-blocks");
    check_limit(packets, limits.packets, "packets, or code-blocks times layers,");
}

}  // namespace

Layout::Layout(Parameters parameters, const ParseLimits& limits) : parameters_(std::move(parameters)) {
    check_counts(parameters_, limits);
    tiles_.resize(parameters_.size.tile_count());
    for (std::size_t t = 0; t < tiles_.size(); ++t) {
        const TileParameters& tile = parameters_.tile(t);
        TileLayout& layout = tiles_[t];
        layout.first_precinct = static_cast<std::uint32_t>(precincts_.size());
        for (std::size_t c = 0; c < tile.components.size(); ++c) {
            const ComponentCoding& coding = tile.components[c].coding;
            for (int r = 0; r <= coding.levels; ++r) add_resolution(parameters_.size.tile_area(t), c, coding, r);
        }
        layout.precinct_count = static_cast<std::uint32_t>(precincts_.size()) - layout.first_precinct;
        order_packets(layout, tile, precincts_);
    }
}

void Layout::add_resolution(const Rect& tile, std::size_t component, const ComponentCoding& coding, int resolution) {
    const ComponentSize& size = parameters_.size.components[component];
    const Rect area = tile.subsampled(size.dx, size.dy);
    const int reduction = coding.levels - resolution;
    const SizeLog2 precinct = coding.precinct(resolution);
    const SizeLog2 in_bands = precinct_in_bands(coding, resolution);
    const Rect cells = area.band(reduction).cells(precinct.width, precinct.height);

    for (std::int64_t row = cells.y0; row < cells.y1; ++row) {
        for (std::int64_t column = cells.x0; column < cells.x1; ++column) {
            const auto first_grid = static_cast<std::uint32_t>(grids_.size());
            const Rect cell = Rect::cell(column, row, in_bands.width, in_bands.height);
            for (int band = first_band(resolution); band <= 3 * resolution; ++band) {
                add_grid(cell.intersect(area_of_band(area, coding.levels, band)), band, block_size(coding, resolution));
            }
            precincts_.push_back({
                .x = static_cast<std::uint32_t>(std::max(tile.x0, (column << (precinct.width + reduction)) * size.dx)),
                .y = static_cast<std::uint32_t>(std::max(tile.y0, (row << (precinct.height + reduction)) * size.dy)),
                .first_grid = first_grid,
                .component = static_cast<std::uint16_t>(component),
                .resolution = static_cast<std::uint8_t>(resolution),
                .grid_count = static_cast<std::uint8_t>(grids_.size() - first_grid),
            });
        }
    }
}

void Layout::add_grid(const Rect& area, int band, SizeLog2 block) {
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
