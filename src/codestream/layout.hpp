#pragma once

#include <functional>

#include "codestream/block_grids.hpp"
#include "codestream/decode_window.hpp"

namespace pelwave::detail {

struct Precinct {
    /// Where the progression by position meets it, on the picture's grid.
    std::uint32_t x = 0;
    std::uint32_t y = 0;
    std::uint32_t first_grid = 0;
    std::uint16_t component = 0;
    std::uint8_t resolution = 0;
    /// Bands without a block in the precinct have no grid.
    std::uint8_t grid_count = 0;
    /// One that is not wanted has no grids at all.
    bool is_wanted = true;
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
    std::uint32_t wanted_precincts = 0;
    /// The most that any component keeps.
    int wanted_resolutions = 0;
    /// The runs are slices of `order`, which holds indices of precincts.
    std::vector<std::uint32_t> order;
    std::vector<PacketRun> runs;
};

/// What the headers of some tiles ask for.
struct DeclaredCounts {
    double samples = 0;
    double precincts = 0;
    double blocks = 0;
    double packets = 0;
};

/// Throws if these tiles are past a limit. It counts by arithmetic, so that a header costs neither the time nor the
/// memory that it asks for.
DeclaredCounts check_counts(const Parameters& parameters, const ParseLimits& limits,
                            const std::vector<std::size_t>& tiles);

/// The tiles, precincts and code-blocks that follow from the parameters (T.800, annex B), numbered across all tiles.
/// Only wanted tiles have precincts, and only wanted precincts have blocks.
class Layout : public BlockGrids {
public:
    Layout(Parameters parameters, const ParseLimits& limits, DecodeWindow wanted = {});

    /// The precincts of these tiles, of which none is wanted: enough to pass over their packets.
    static Layout without_blocks(const Parameters& parameters, const ParseLimits& limits,
                                 const std::vector<std::size_t>& tiles);

    [[nodiscard]] const Parameters& parameters() const { return parameters_; }
    [[nodiscard]] const DecodeWindow& wanted() const { return wanted_; }
    [[nodiscard]] const std::vector<TileLayout>& tiles() const { return tiles_; }
    [[nodiscard]] const std::vector<Precinct>& precincts() const { return precincts_; }

    [[nodiscard]] std::span<const Precinct> precincts_of(const TileLayout& tile) const {
        return std::span(precincts_).subspan(tile.first_precinct, tile.precinct_count);
    }
    [[nodiscard]] std::span<const BlockGrid> grids_of(const Precinct& precinct) const {
        return grids().subspan(precinct.first_grid, precinct.grid_count);
    }

    /// The grids of any precinct, apart from the layout's own.
    [[nodiscard]] BlockGrids own_grids_of(std::size_t tile, const Precinct& precinct) const;

    /// Goes in order through the blocks of a tile that a part of what is wanted is made from.
    using BlockVisitor = std::function<void(std::uint32_t block, std::size_t component, int band, const Rect& area)>;
    void for_each_block(std::size_t tile, const DecodeWindow& part, const BlockVisitor& visit) const;

private:
    /// The tiles are by default those that hold what is wanted.
    Layout(Parameters parameters, const ParseLimits& limits, DecodeWindow wanted,
           const std::vector<std::size_t>* own_tiles);

    [[nodiscard]] ResolutionGeometry geometry_of(std::size_t tile, std::size_t component, int resolution) const;
    [[nodiscard]] int listed_resolutions(std::size_t tile, std::size_t component) const;
    void add_resolution(std::size_t tile, std::size_t component, int resolution, const std::vector<Rect>& supports);

    Parameters parameters_;
    DecodeWindow wanted_;
    bool is_whole_picture_;
    std::vector<TileLayout> tiles_;
    std::vector<Precinct> precincts_;
};

}  // namespace pelwave::detail
