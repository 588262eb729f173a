#include "codec/frame_plan.hpp"

#include <cmath>

#include "support/band_order.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

bool has_half_steps(Direction direction, const ComponentParameters& component) {
    return direction == Direction::synthesis && !component.coding.reversible;
}

/// The magnitude bits that a tile's indices need, and on the reversible path its LL bands between levels.
int magnitude_bits(const TileParameters& tile, const ImageSize& size, Direction direction) {
    int bits = 0;
    for (std::size_t c = 0; c < tile.components.size(); ++c) {
        const ComponentParameters& component = tile.components[c];
        if (component.coding.reversible) bits = std::max(bits, size.components[c].bits + 2);
        for (int band = 0; band < band_count(component.coding.levels); ++band) {
            bits = std::max(bits, component.planes(band) + (has_half_steps(direction, component) ? 1 : 0));
        }
    }
    return bits;
}

SampleType index_type_for(const Parameters& parameters, Direction direction) {
    int bits = magnitude_bits(parameters.defaults, parameters.size, direction);
    for (const auto& [index, tile] : parameters.tile_overrides) {
        bits = std::max(bits, magnitude_bits(tile, parameters.size, direction));
    }
    if (bits <= 15) return SampleType::i16;
    // Lifting adds up to four values before it shifts.
    if (bits <= 29) return SampleType::i32;
    if (bits <= 61) return SampleType::i64;
    fail(ErrorKind::unsupported, "coefficients of {} bits are past the 61 that the arithmetic holds", bits);
}

/// T.800, E-3.
std::vector<float> steps_of(const ComponentParameters& component, int bits, Direction direction) {
    std::vector<float> steps;
    for (int band = 0; !component.coding.reversible && band < band_count(component.coding.levels); ++band) {
        const QuantiserStep step = component.quantisation.step(band);
        const int fraction = has_half_steps(direction, component) ? 1 : 0;
        steps.push_back(std::ldexp(1 + static_cast<float>(step.mantissa) / 2048,
                                   bits + band_gain_bits(band) - step.exponent - fraction));
    }
    return steps;
}

}  // namespace

PictureMap PictureMap::of(const Patch& patch, const ImageSize& size) {
    const Rect area = size.component_area(size.area, 0);
    const Placement first = Placement::of(patch, area.x0, area.y0);
    PictureMap map{patch.shape.format.type(), {}};
    for (int c = 0; c < patch.shape.components(); ++c) map.components.push_back(first.from_component(c));
    return map;
}

PictureMap PictureMap::of(const FrameLayout& layout, const ImageSize& size) {
    PictureMap map{Format::integer(layout.bits, layout.is_signed).type(), {}};
    const std::int64_t column_step = layout.interleaved ? layout.components : 1;
    std::int64_t offset = 0;
    for (int c = 0; c < layout.components; ++c) {
        const Rect area = size.component_area(size.area, c);
        const std::int64_t to_next = layout.interleaved ? 1 : area.width() * area.height();
        map.components.push_back({area.x0, area.y0, offset, area.width() * column_step, to_next, column_step});
        offset += to_next;
    }
    return map;
}

FramePlan::FramePlan(DeviceState& device, Direction direction, Parameters parameters, const ParseLimits& limits,
                     PictureMap picture)
    : direction_(direction), picture_(std::move(picture)), layout_(std::move(parameters), limits) {
    blocks_.index_type = index_type_for(layout_.parameters(), direction);
    blocks_.blocks.reserve(layout_.block_count());
    TransformPlan plan(direction, blocks_.index_type);
    for (std::size_t tile = 0; tile < layout_.tiles().size(); ++tile) add_blocks(tile, add_tile(plan, tile));
    device.reserve(indices_, plan.band_bytes());
    device.reserve(lows_, plan.low_bytes());
    levels_ = plan.batch(device);
}

FramePlan::BandPlaces FramePlan::add_tile(TransformPlan& plan, std::size_t tile) const {
    const ImageSize& size = layout_.parameters().size;
    const TileParameters& parameters = layout_.parameters().tile(tile);
    const std::size_t count = size.components.size();
    bool uniform = true;
    for (std::size_t c = 1; c < count && uniform; ++c) {
        const ComponentCoding& coding = parameters.components[c].coding;
        uniform = coding.levels == parameters.components[0].coding.levels &&
                  coding.reversible == parameters.components[0].coding.reversible &&
                  size.component_area(size.tile_area(tile), c) == size.component_area(size.tile_area(tile), 0) &&
                  picture_.components[c] == picture_.components[0].from_component(static_cast<int>(c));
    }
    if (uniform) return plan.add(unit_of(tile, 0, count));

    BandPlaces places = parameters.colour_transform ? plan.add(unit_of(tile, 0, 3)) : BandPlaces();
    while (places.size() < count) places.push_back(plan.add(unit_of(tile, places.size(), 1))[0]);
    return places;
}

TransformUnit FramePlan::unit_of(std::size_t tile, std::size_t first, std::size_t count) const {
    const ImageSize& size = layout_.parameters().size;
    const TileParameters& parameters = layout_.parameters().tile(tile);
    TransformUnit unit{
        .area = size.component_area(size.tile_area(tile), first),
        .picture = picture_.components[first],
        .sample = picture_.sample,
        .reversible = parameters.components[first].coding.reversible,
        .colour = parameters.colour_transform && first == 0,
        .check_range = direction_ == Direction::analysis &&
                       static_cast<std::size_t>(size.components[first].bits) < 8 * size_of(picture_.sample),
    };
    for (std::size_t c = first; c < first + count; ++c) {
        const ComponentSize& component = size.components[c];
        unit.components.push_back({parameters.components[c].coding.levels,
                                   range_of(Format::integer(component.bits, component.is_signed), true),
                                   steps_of(parameters.components[c], component.bits, direction_)});
    }
    return unit;
}

void FramePlan::add_blocks(std::size_t tile, const BandPlaces& places) {
    const TileParameters& parameters = layout_.parameters().tile(tile);
    for (const Precinct& precinct : layout_.precincts_of(layout_.tiles()[tile])) {
        const ComponentParameters& component = parameters.components[precinct.component];
        for (const BlockGrid& grid : layout_.grids_of(precinct)) {
            const Placement& band = places[precinct.component][grid.band];
            for (std::uint32_t i = 0; i < grid.block_count(); ++i) {
                const Rect area = grid.block_area(i);
                blocks_.blocks.push_back({
                    .offset = band.at(area.x0, area.y0),
                    .row_step = static_cast<std::int32_t>(band.row_step),
                    .width = static_cast<std::uint16_t>(area.width()),
                    .height = static_cast<std::uint16_t>(area.height()),
                    .planes = static_cast<std::uint8_t>(std::max(component.planes(grid.band), 0)),
                    .half_steps = has_half_steps(direction_, component),
                    .orientation = static_cast<std::uint8_t>(band_orientation(grid.band)),
                    .style = component.coding.style,
                });
            }
        }
    }
}

}  // namespace pelwave::detail
