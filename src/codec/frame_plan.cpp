#include "codec/frame_plan.hpp"

namespace pelwave::detail {

FramePlan::FramePlan(DeviceState& device, Direction direction, Parameters parameters, const ParseLimits& limits,
                     PictureMap picture)
    : direction_(direction), picture_(std::move(picture)), layout_(std::move(parameters), limits) {
    blocks_.index_type = index_type_for(layout_.parameters(), direction);
    blocks_.blocks.reserve(layout_.block_count());
    TransformPlan plan(direction, blocks_.index_type);
    for (std::size_t tile = 0; tile < layout_.tiles().size(); ++tile) {
        add_blocks(tile, add_tile(plan, layout_.parameters(), tile, picture_));
    }
    device.reserve(indices_, plan.band_bytes());
    device.reserve(lows_, plan.low_bytes());
    levels_ = plan.batch(device);
}

void FramePlan::add_blocks(std::size_t tile, const BandPlaces& places) {
    const TileParameters& parameters = layout_.parameters().tile(tile);
    for (const Precinct& precinct : layout_.precincts_of(layout_.tiles()[tile])) {
        const ComponentParameters& component = parameters.components[precinct.component];
        for (const BlockGrid& grid : layout_.grids_of(precinct)) {
            const Placement& band = places[precinct.component][grid.band];
            for (std::uint32_t i = 0; i < grid.block_count(); ++i) {
                blocks_.blocks.push_back(quantised_block(component, grid.band, grid.block_area(i), band, direction_));
            }
        }
    }
}

}  // namespace pelwave::detail
