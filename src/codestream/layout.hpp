#pragma once

#include <span>
#include <vector>

#include "codestream/parameters.hpp"

namespace pelwave::detail {

/// The code-blocks of one band in one precinct, in raster order.
struct BlockGrid {
    /// The band's samples in the precinct.
    Rect area;
    std::uint32_t first_block = 0;
    std::uint32_t columns = 0;
    std::uint32_t rows = 0;
    /// The first node of its tag trees. The leaves come first.
    std::uint32_t first_node = 0;
    std::uint8_t band = 0;
    std::uint8_t block_width_log2 = 0;
    std::uint8_t block_height_log2 = 0;

    [[nodiscard]] std::uint32_t block_count() const { return columns * rows; }

    [[nodiscard]] Rect block_area(std::uint32_t index) const {
        return area.intersect(Rect::cell((area.x0 >> block_width_log2) + index % columns,
                                         (area.y0 >> block_height_log2) + index / columns, block_width_log2,
                                         block_height_log2));
    }
};

struct Precinct {
    /// Where the progression by position meets it, on the picture's grid.
    std::uint32_t x = 0;
    std::uint32_t y = 0;
    std::uint32_t first_grid = 0;
    std::uint16_t component = 0;
    std::uint8_t resolution = 0;
    /// Bands without a block in the precinct have no grid.
    std::uint8_t grid_count = 0;
};

/// Packets that follow each other: for each layer below `layer_end`, one for each precinct of the run.
/// A packet that an earlier run has brought is left out.
struct PacketRun {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    int layer_end = 0;
};

struct TileLayout {
    std::uint32_t first_precinct = 0;
    std::uint32_t precinct_count = 0;
    /// The runs are slices of `order`, which holds indices of precincts.
    std::vector<std::uint32_t> order;
    std::vector<PacketRun> runs;
};

constexpr std::uint32_t no_index = UINT32_MAX;

/// The tiles, precincts and code-blocks that follow from the parameters (T.800, annex B), numbered across all tiles.
class Layout {
public:
    Layout(Parameters parameters, const ParseLimits& limits);

    [[nodiscard]] const Parameters& parameters() const { return parameters_; }
    [[nodiscard]] const std::vector<TileLayout>& tiles() const { return tiles_; }
    [[nodiscard]] const std::vector<Precinct>& precincts() const { return precincts_; }
    [[nodiscard]] std::uint32_t block_count() const { return block_count_; }

    [[nodiscard]] std::span<const Precinct> precincts_of(const TileLayout& tile) const {
        return std::span(precincts_).subspan(tile.first_precinct, tile.precinct_count);
    }
    [[nodiscard]] std::span<const BlockGrid> grids_of(const Precinct& precinct) const {
        return std::span(grids_).subspan(precinct.first_grid, precinct.grid_count);
    }

    /// For each tag tree node its parent, which comes after it, or `no_index` for a root.
    [[nodiscard]] const std::vector<std::uint32_t>& node_parents() const { return node_parents_; }

private:
    void add_resolution(const Rect& tile, std::size_t component, const ComponentCoding& coding, int resolution);
    void add_grid(const Rect& area, int band, SizeLog2 block);

    Parameters parameters_;
    std::vector<TileLayout> tiles_;
    std::vector<Precinct> precincts_;
    std::vector<BlockGrid> grids_;
    std::vector<std::uint32_t> node_parents_;
    std::uint32_t block_count_ = 0;
};

}  // namespace pelwave::detail
