#include "codestream/layout.hpp"

#include "codestream/headers.hpp"
#include "codestream/progression.hpp"

namespace pelwave::detail {

namespace {

double cell_count(const Rect& cells) {
    return static_cast<double>(cells.width()) * static_cast<double>(cells.height());
}

/// The columns and rows of a resolution's precincts that the supports of its bands touch.
Rect precincts_at(const ResolutionGeometry& geometry, const std::vector<Rect>& supports) {
    const SizeLog2 size = geometry.precinct_in_bands();
    Rect cells;
    for (int band = geometry.first_band(); band <= geometry.last_band() && band < std::ssize(supports); ++band) {
        cells = cells.join(supports[band].cells(size.width, size.height));
    }
    return cells;
}

void visit_grid(const BlockGrid& grid, const Rect& support, std::size_t component, const Layout::BlockVisitor& visit) {
    const Rect all = grid.area.cells(grid.block_width_log2, grid.block_height_log2);
    const Rect cells = grid.area.intersect(support).cells(grid.block_width_log2, grid.block_height_log2);
    for (std::int64_t row = cells.y0; row < cells.y1; ++row) {
        for (std::int64_t column = cells.x0; column < cells.x1; ++column) {
            const auto index = static_cast<std::uint32_t>((row - all.y0) * grid.columns + column - all.x0);
            visit(grid.first_block + index, component, grid.band, grid.block_area(index));
        }
    }
}

}  // namespace

DeclaredCounts check_counts(const Parameters& parameters, const ParseLimits& limits,
                            const std::vector<std::size_t>& tiles) {
    const ImageSize& size = parameters.size;
    double resolutions = 0;
    DeclaredCounts counts;
    double work = 0;
    double ordered = 0;
    for (const std::size_t t : tiles) {
        const TileParameters& tile = parameters.tile(t);
        const auto volumes = static_cast<double>(std::max<std::size_t>(tile.volumes.size(), 1));
        for (std::size_t c = 0; c < size.components.size(); ++c) {
            ResolutionGeometry geometry{tile.components[c].coding, size.component_area(size.tile_area(t), c), 0};
            counts.samples += cell_count(geometry.area);
            for (; geometry.resolution <= geometry.coding.levels; ++geometry.resolution) {
                const double own_precincts = cell_count(geometry.precincts());
                const SizeLog2 block = geometry.block_size();
                double own_blocks = 0;
                for (int band = geometry.first_band(); band <= geometry.last_band(); ++band) {
                    own_blocks += cell_count(geometry.band_area(band).cells(block.width, block.height));
                }
                counts.precincts += own_precincts;
                counts.blocks += own_blocks;
                counts.packets += own_precincts * tile.layers;
                ordered += own_precincts * volumes;
                work += std::max(own_precincts * volumes, own_blocks) * tile.layers;
            }
            resolutions += geometry.resolution;
            check_limit(resolutions, limits.resolutions, "resolutions in all its tile-components", "resolutions");
        }
    }
    // Indices have 32 bits, whatever the limits are.
    constexpr std::uint64_t most_indices = std::uint64_t{1} << 30;
    check_limit(counts.precincts, std::min(limits.precincts, most_indices), "precincts", "precincts");
    check_limit(ordered / 8, std::min(limits.precincts, most_indices / 8), "precincts times progression changes / 8",
                "precincts");
    check_limit(counts.blocks, std::min(limits.blocks, most_indices), "code-blocks", "blocks");
    check_limit(work, limits.packets, "packets, or code-blocks times layers,", "packets");
    return counts;
}

Layout::Layout(Parameters parameters, const ParseLimits& limits, DecodeWindow wanted)
    : Layout(std::move(parameters), limits, std::move(wanted), nullptr) {}

Layout Layout::without_blocks(const Parameters& parameters, const ParseLimits& limits,
                              const std::vector<std::size_t>& tiles) {
    return {parameters, limits, {.windows = std::vector<Rect>(parameters.size.components.size())}, &tiles};
}

Layout::Layout(Parameters parameters, const ParseLimits& limits, DecodeWindow wanted,
               const std::vector<std::size_t>* own_tiles)
    : parameters_(std::move(parameters)),
      wanted_(std::move(wanted)),
      is_whole_picture_(wanted_.is_whole_picture(parameters_.size)) {
    const std::vector<std::size_t> tiles = own_tiles != nullptr ? *own_tiles : wanted_.tiles(parameters_.size);
    check_counts(parameters_, limits, tiles);
    tiles_.resize(parameters_.size.tile_count());
    for (const std::size_t t : tiles) {
        TileLayout& layout = tiles_[t];
        for (const ComponentParameters& component : parameters_.tile(t).components) {
            layout.wanted_resolutions =
                std::max(layout.wanted_resolutions, component.coding.levels + 1 - wanted_.reduce);
        }
        layout.first_precinct = static_cast<std::uint32_t>(precincts_.size());
        for (std::size_t c = 0; c < parameters_.size.components.size(); ++c) {
            const std::vector<Rect> supports = wanted_.supports_in(parameters_, t, c);
            for (int r = 0; r < listed_resolutions(t, c); ++r) add_resolution(t, c, r, supports);
        }
        layout.precinct_count = static_cast<std::uint32_t>(precincts_.size()) - layout.first_precinct;
        order_packets(layout, parameters_.tile(t), precincts_);
    }
}

ResolutionGeometry Layout::geometry_of(std::size_t tile, std::size_t component, int resolution) const {
    const ImageSize& size = parameters_.size;
    return {parameters_.tile(tile).components[component].coding, size.component_area(size.tile_area(tile), component),
            resolution};
}

/// A resolution is left out if all its packets come after every wanted one.
int Layout::listed_resolutions(std::size_t tile, std::size_t component) const {
    const TileParameters& own = parameters_.tile(tile);
    const bool by_resolution = own.order == Progression::rlcp || own.order == Progression::rpcl ||
                               (own.order == Progression::lrcp && std::min(own.layers, wanted_.layers) == 1);
    const int all = own.components[component].coding.levels + 1;
    return by_resolution && own.volumes.empty() ? std::min(all, tiles_[tile].wanted_resolutions) : all;
}

void Layout::add_resolution(std::size_t tile, std::size_t component, int resolution,
                            const std::vector<Rect>& supports) {
    const ComponentSize& size = parameters_.size.components[component];
    const Rect tile_area = parameters_.size.tile_area(tile);
    const ResolutionGeometry geometry = geometry_of(tile, component, resolution);
    const int reduction = geometry.coding.levels - resolution;
    const SizeLog2 precinct = geometry.coding.precinct(resolution);
    const Rect cells = geometry.precincts();
    const Rect wanted = is_whole_picture_ ? cells : precincts_at(geometry, supports);

    for (std::int64_t row = cells.y0; row < cells.y1; ++row) {
        for (std::int64_t column = cells.x0; column < cells.x1; ++column) {
            const auto first_grid = static_cast<std::uint32_t>(grids().size());
            const bool is_wanted = !wanted.intersect({column, row, column + 1, row + 1}).empty();
            if (is_wanted) add_precinct(geometry, column, row);
            tiles_[tile].wanted_precincts += is_wanted ? 1 : 0;
            precincts_.push_back({
                .x = static_cast<std::uint32_t>(
                    std::max(tile_area.x0, (column << (precinct.width + reduction)) * size.dx)),
                .y = static_cast<std::uint32_t>(
                    std::max(tile_area.y0, (row << (precinct.height + reduction)) * size.dy)),
                .first_grid = first_grid,
                .component = static_cast<std::uint16_t>(component),
                .resolution = static_cast<std::uint8_t>(resolution),
                .grid_count = static_cast<std::uint8_t>(grids().size() - first_grid),
                .is_wanted = is_wanted,
            });
        }
    }
}

BlockGrids Layout::own_grids_of(std::size_t tile, const Precinct& precinct) const {
    const ResolutionGeometry geometry = geometry_of(tile, precinct.component, precinct.resolution);
    const Rect corner = parameters_.size.component_area({precinct.x, precinct.y, 0, 0}, precinct.component)
                            .band(geometry.coding.levels - precinct.resolution);
    const SizeLog2 size = geometry.coding.precinct(precinct.resolution);
    BlockGrids own;
    own.add_precinct(geometry, corner.x0 >> size.width, corner.y0 >> size.height);
    return own;
}

void Layout::for_each_block(std::size_t tile, const DecodeWindow& part, const BlockVisitor& visit) const {
    std::int64_t first_precinct = tiles_[tile].first_precinct;
    for (std::size_t c = 0; c < parameters_.size.components.size(); ++c) {
        const std::vector<Rect> supports = part.supports_in(parameters_, tile, c);
        for (int r = 0; r < listed_resolutions(tile, c); ++r) {
            const ResolutionGeometry geometry = geometry_of(tile, c, r);
            const Rect all = geometry.precincts();
            const Rect cells = precincts_at(geometry, supports);
            for (std::int64_t row = cells.y0; row < cells.y1; ++row) {
                for (std::int64_t column = cells.x0; column < cells.x1; ++column) {
                    const Precinct& precinct =
                        precincts_[first_precinct + (row - all.y0) * all.width() + column - all.x0];
                    for (const BlockGrid& grid : grids_of(precinct)) visit_grid(grid, supports[grid.band], c, visit);
                }
            }
            first_precinct += all.width() * all.height();
        }
    }
}

}  // namespace pelwave::detail
