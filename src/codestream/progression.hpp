#pragma once

#include "codestream/layout.hpp"

namespace pelwave::detail {

/// Fills in a tile's `order` and `runs` (T.800, B.12).
void order_packets(TileLayout& tile, const TileParameters& parameters, const std::vector<Precinct>& precincts);

/// Calls `visit(precinct, layer)` for a tile's packets in order, until it returns false. Returns whether it never did.
template <typename Visit>
bool for_each_packet(const Layout& layout, const TileLayout& tile, Visit&& visit) {
    std::vector<int> next_layers(tile.precinct_count);
    for (const PacketRun& run : tile.runs) {
        for (int layer = 0; layer < run.layer_end; ++layer) {
            for (const std::uint32_t index : std::span(tile.order).subspan(run.first, run.count)) {
                int& next_layer = next_layers[index - tile.first_precinct];
                if (layer < next_layer) continue;
                next_layer = layer + 1;
                if (!visit(layout.precincts()[index], layer)) return false;
            }
        }
    }
    return true;
}

}  // namespace pelwave::detail
