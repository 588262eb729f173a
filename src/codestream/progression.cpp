#include "codestream/progression.hpp"

#include <algorithm>
#include <array>

#include "support/band_order.hpp"

namespace pelwave::detail {

namespace {

/// Precincts with equal keys keep the order of their indices: by component, then in raster order.
std::array<std::uint32_t, 4> sort_key(const Precinct& precinct, Progression order) {
    switch (order) {
        case Progression::rpcl: return {precinct.resolution, precinct.y, precinct.x, precinct.component};
        case Progression::pcrl: return {precinct.y, precinct.x, precinct.component, precinct.resolution};
        case Progression::cprl: return {precinct.component, precinct.y, precinct.x, precinct.resolution};
        default: return {precinct.resolution};
    }
}

/// Whether the loop over layers is outside both precincts.
bool share_run(const Precinct& a, const Precinct& b, Progression order) {
    return order == Progression::lrcp || (order == Progression::rlcp && a.resolution == b.resolution);
}

void add_volume(TileLayout& tile, const ProgressionVolume& volume, int layers, const std::vector<Precinct>& precincts) {
    const auto first = static_cast<std::uint32_t>(tile.order.size());
    for (std::uint32_t index = tile.first_precinct; index < tile.first_precinct + tile.precinct_count; ++index) {
        const Precinct& precinct = precincts[index];
        if (precinct.resolution >= volume.first_resolution && precinct.resolution < volume.resolution_end &&
            precinct.component >= volume.first_component && precinct.component < volume.component_end) {
            tile.order.push_back(index);
        }
    }
    std::stable_sort(tile.order.begin() + first, tile.order.end(), [&](std::uint32_t a, std::uint32_t b) {
        return sort_key(precincts[a], volume.order) < sort_key(precincts[b], volume.order);
    });
    for (std::uint32_t i = first; i < tile.order.size(); ++i) {
        if (i == first || !share_run(precincts[tile.order[i - 1]], precincts[tile.order[i]], volume.order)) {
            tile.runs.push_back({i, 0, std::min(volume.layer_end, layers)});
        }
        ++tile.runs.back().count;
    }
}

}  // namespace

void order_packets(TileLayout& tile, const TileParameters& parameters, const std::vector<Precinct>& precincts) {
    if (parameters.volumes.empty()) {
        const ProgressionVolume all{0, 0, parameters.layers, max_levels + 1, max_components, parameters.order};
        add_volume(tile, all, parameters.layers, precincts);
    }
    for (const ProgressionVolume& volume : parameters.volumes) add_volume(tile, volume, parameters.layers, precincts);
}

}  // namespace pelwave::detail
