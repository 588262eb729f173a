#pragma once

#include <span>
#include <vector>

#include "codestream/parameters.hpp"

namespace pelwave::detail {

constexpr std::uint32_t no_index = UINT32_MAX;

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

/// One resolution of a tile-component (T.800, B.5 to B.7).
struct ResolutionGeometry {
    const ComponentCoding& coding;
    /// Of the tile-component.
    Rect area;
    int resolution;

    [[nodiscard]] int first_band() const { return resolution == 0 ? 0 : 3 * resolution - 2; }
    [[nodiscard]] int last_band() const { return 3 * resolution; }
    [[nodiscard]] Rect band_area(int band) const;
    /// The columns and rows of its precincts.
    [[nodiscard]] Rect precincts() const;
    /// A precinct's size in the bands, which above the lowest resolution have half the resolution's.
    [[nodiscard]] SizeLog2 precinct_in_bands() const;
    [[nodiscard]] SizeLog2 block_size() const;
};

/// The code-blocks of some precincts, numbered in the order of their adding, and the shape of their tag trees.
class BlockGrids {
public:
    /// Adds a grid for each band that has a block in the precinct.
    void add_precinct(const ResolutionGeometry& geometry, std::int64_t column, std::int64_t row);

    [[nodiscard]] std::span<const BlockGrid> grids() const { return grids_; }
    [[nodiscard]] std::uint32_t block_count() const { return block_count_; }
    /// For each tag tree node its parent, which comes after it, or `no_index` for a root.
    [[nodiscard]] const std::vector<std::uint32_t>& node_parents() const { return node_parents_; }

private:
    void add_grid(const Rect& area, int band, SizeLog2 block);

    std::vector<BlockGrid> grids_;
    std::vector<std::uint32_t> node_parents_;
    std::uint32_t block_count_ = 0;
};

}  // namespace pelwave::detail
