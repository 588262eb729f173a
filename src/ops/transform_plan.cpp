#include "ops/transform_plan.hpp"

#include <algorithm>

#include "support/band_order.hpp"

namespace pelwave::detail {

namespace {

/// How many components, from `first` on, one kernel takes together at the picture's side.
int components_together(const TransformUnit& unit, int first) {
    const int count = static_cast<int>(unit.components.size());
    if (unit.picture.column_step == count && unit.picture.component_step == 1) return count;
    return unit.colour && first == 0 ? 3 : 1;
}

/// The steps of the four bands that the level at `depth` makes. LL is quantised at the last level only.
std::array<float, 4> steps_at(const ComponentTransform& component, int depth) {
    std::array<float, 4> steps{1, 1, 1, 1};
    if (component.steps.empty()) return steps;
    if (depth == component.levels) steps[0] = component.steps[0];
    for (int orientation = 1; orientation < 4 && depth > 0; ++orientation) {
        steps[orientation] = component.steps[band_index(component.levels, depth, orientation)];
    }
    return steps;
}

}  // namespace

SampleRange range_of(const Format& format, bool level_shift) {
    if (format.is_float()) return {};
    const auto maximum = static_cast<std::int32_t>(format.maximum());
    return {level_shift && !format.is_signed() ? maximum / 2 + 1 : 0, static_cast<std::int32_t>(format.minimum()),
            maximum};
}

std::vector<std::vector<Placement>> TransformPlan::add(const TransformUnit& unit) {
    const auto same_levels = [&](const ComponentTransform& other) { return other.levels == unit.components[0].levels; };
    return std::all_of(unit.components.begin(), unit.components.end(), same_levels) ? add_uniform(unit, true)
                                                                                    : add_uneven(unit);
}

std::vector<std::vector<Placement>> TransformPlan::add_uniform(const TransformUnit& unit, bool outermost) {
    const int levels = unit.components[0].levels;
    const int count = static_cast<int>(unit.components.size());
    std::vector<Placement> places(band_count(levels));

    Level level{.kind = {.lifts = levels > 0,
                         .outermost = outermost,
                         .reversible = unit.reversible,
                         .sample = unit.sample,
                         .band = band_type_},
                .whole = unit.area,
                .window = unit.area,
                .picture = unit.picture,
                .low = {}};
    if (levels == 0) {
        places[0] = level.low = bands_.add(unit.area, count, band_type_);
        add_for_components(unit, level, 0);
    }
    for (int depth = 1; depth <= levels; ++depth) {
        const Rect area = band_area(level.whole);
        level.low_is_band = depth == levels;
        level.low =
            level.low_is_band ? bands_.add(area, count, band_type_) : lows_.add(area, count, low_type(unit.reversible));
        level.high = bands_.add(area, 3 * count, band_type_);
        level.band_step = count * level.high.component_step;
        for (int orientation = 1; orientation < 4; ++orientation) {
            places[band_index(levels, depth, orientation)] = level.high.from_component((orientation - 1) * count);
        }
        places[0] = level.low;
        add_for_components(unit, level, depth);

        level.kind.outermost = false;
        level.kind.sample = low_type(unit.reversible);
        level.whole = level.window = unit.area.band(depth);
        level.picture = level.low;
    }

    std::vector<std::vector<Placement>> by_component(count, places);
    for (int c = 0; c < count; ++c) {
        for (Placement& place : by_component[c]) place = place.from_component(c);
    }
    return by_component;
}

/// Each component is synthesised alone; a last pass without lifting undoes the colour transform.
std::vector<std::vector<Placement>> TransformPlan::add_uneven(const TransformUnit& unit) {
    const int count = static_cast<int>(unit.components.size());
    const Placement planes = lows_.add(unit.area, count, low_type(unit.reversible));
    TransformUnit last = unit;
    std::vector<std::vector<Placement>> places;
    for (int c = 0; c < count; ++c) {
        const TransformUnit alone{.area = unit.area,
                                  .picture = planes.from_component(c),
                                  .sample = low_type(unit.reversible),
                                  .reversible = unit.reversible,
                                  .components = {unit.components[c]}};
        places.push_back(add_uniform(alone, false)[0]);
        last.components[c].steps.clear();
    }
    const LevelKind kind{.lifts = false, .reversible = unit.reversible, .sample = unit.sample, .band = band_type_};
    add_for_components(last,
                       {.kind = kind,
                        .whole = unit.area,
                        .window = unit.area,
                        .picture = unit.picture,
                        .low = planes,
                        .low_is_band = false},
                       0);
    return places;
}

void TransformPlan::add_for_components(const TransformUnit& unit, const Level& level, int depth) {
    const bool outermost = level.kind.outermost;
    for (int first = 0; first < static_cast<int>(unit.components.size());) {
        Level part = level;
        LevelKind& kind = part.kind;
        const int order = outermost ? 0 : depth + 1;
        kind.turn = direction_ == Direction::analysis ? order : -order;
        kind.components = outermost ? components_together(unit, first) : 1;
        kind.interleaved = kind.components > 1 && kind.components == unit.picture.column_step;
        kind.colour = outermost && unit.colour && first == 0;
        kind.check_range = outermost && unit.check_range;
        part.picture = level.picture.from_component(first);
        part.low = level.low.from_component(first);
        part.high = level.high.from_component(first);
        for (int c = 0; c < kind.components; ++c) {
            part.steps[c] = steps_at(unit.components[first + c], depth);
            part.ranges[c] = unit.components[first + c].range;
        }
        first += kind.components;
        levels_.push_back(part);
    }
}

}  // namespace pelwave::detail
