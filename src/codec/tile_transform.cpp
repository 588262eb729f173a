#include "codec/tile_transform.hpp"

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

struct TileUnits {
    /// Whether the kernels can take a component as one more plane of the first.
    [[nodiscard]] bool continues(std::size_t first, std::size_t other) const {
        const ComponentCoding& coding = own.components[first].coding;
        return own.components[other].coding.levels == coding.levels &&
               own.components[other].coding.reversible == coding.reversible &&
               wanted.area_in(size, tile, other) == wanted.area_in(size, tile, first) &&
               wanted.window_in(size, tile, other) == wanted.window_in(size, tile, first) &&
               picture.components[other] == picture.components[first].from_component(static_cast<int>(other - first));
    }

    [[nodiscard]] TransformUnit unit_of(std::size_t first, std::size_t end, Direction direction) const {
        TransformUnit unit{
            .area = wanted.area_in(size, tile, first),
            .picture = picture.components[first],
            .sample = picture.sample,
            .reversible = own.components[first].coding.reversible,
            .colour = own.colour_transform && first == 0,
            .window = wanted.window_in(size, tile, first),
            .buffer = picture.buffer,
        };
        for (std::size_t c = first; c < end; ++c) {
            const ComponentSize& component = size.components[c];
            const ComponentCoding& coding = own.components[c].coding;
            const int bits = component.bits_before_table(coding.reversible);
            SampleRange range = range_of(Format::integer(bits, component.is_signed), true);
            unit.check_range |= direction == Direction::analysis &&
                                static_cast<std::size_t>(component.bits) < 8 * size_of(picture.sample);
            range.sign_magnitude = component.sign_magnitude && !component.table;
            unit.components.push_back(
                {coding.levels - wanted.reduce, range, steps_of(own.components[c], bits, direction)});
            unit.cell_width_log2 = std::max(unit.cell_width_log2, coding.block.width);
            unit.cell_height_log2 = std::max(unit.cell_height_log2, coding.block.height);
        }
        return unit;
    }

    const ImageSize& size;
    const TileParameters& own;
    std::size_t tile;
    const PictureMap& picture;
    const DecodeWindow& wanted;
};

}  // namespace

PictureMap PictureMap::of(std::span<const Patch> patches, const ImageSize* size) {
    const Format& format = patches[0].shape.format;
    PictureMap map{format.is_float() ? Format::integer(format.bits(), true).type() : format.type(), {}};
    for (const Patch& patch : patches) {
        const Rect area = size == nullptr ? Rect() : size->component_area(size->area, map.components.size());
        const Placement first = Placement::of(patch, area.x0, area.y0);
        for (int c = 0; c < patch.shape.components(); ++c) map.components.push_back(first.from_component(c));
    }
    return map;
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

BandPlaces add_tile(TransformPlan& plan, const Parameters& parameters, std::size_t tile, const PictureMap& picture,
                    const DecodeWindow& wanted) {
    const TileUnits units{parameters.size, parameters.tile(tile), tile, picture, wanted};
    BandPlaces places(parameters.size.components.size());
    for (std::size_t first = 0, end = 1; first < places.size(); first = end++) {
        if (wanted.window_in(parameters.size, tile, first).empty()) continue;
        while (end < places.size() && units.continues(first, end)) ++end;
        if (first == 0 && units.own.colour_transform) end = std::max<std::size_t>(end, 3);
        BandPlaces added = plan.add(units.unit_of(first, end, plan.direction()));
        std::ranges::move(added, places.begin() + static_cast<std::ptrdiff_t>(first));
    }
    return places;
}

QuantisedBlock quantised_block(const ComponentParameters& component, int band, const Rect& area, const Placement& place,
                               Direction direction) {
    return {
        .offset = place.at(area.x0, area.y0),
        .row_step = static_cast<std::int32_t>(place.row_step),
        .width = static_cast<std::uint16_t>(area.width()),
        .height = static_cast<std::uint16_t>(area.height()),
        .planes = static_cast<std::uint8_t>(std::max(component.planes(band), 0)),
        .half_steps = has_half_steps(direction, component),
        .orientation = static_cast<std::uint8_t>(band_orientation(band)),
        .style = component.coding.style,
        .roi_shift = static_cast<std::uint8_t>(component.roi_shift),
    };
}

}  // namespace pelwave::detail
