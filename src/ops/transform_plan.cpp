#include "ops/transform_plan.hpp"

#include <algorithm>

#include "support/band_support.hpp"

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

Rect in_whole_cells(const Rect& area, const TransformUnit& unit) {
    const int across = unit.cell_width_log2;
    const int down = unit.cell_height_log2;
    const Rect cells = area.cells(across, down);
    return {cells.x0 << across, cells.y0 << down, cells.x1 << across, cells.y1 << down};
}

/// A part of an area that may be empty.
Rect part_of(const Rect& area, const Rect& part) {
    return part.empty() ? Rect{} : area.intersect(part);
}

}  // namespace

SampleRange range_of(const Format& format, bool level_shift) {
    if (format.is_float()) return {};
    const std::int64_t shift = level_shift && !format.is_signed() ? format.maximum() / 2 + 1 : 0;
    return {static_cast<std::uint32_t>(shift), static_cast<std::int32_t>(format.minimum() - shift),
            static_cast<std::int32_t>(format.maximum() - shift)};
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
    const int first_depth = slice_ ? slice_->depth : 1;
    const int last_depth = slice_ ? std::min(slice_->depth, levels) : levels;
    const Rect whole = unit.area.band(first_depth - 1);

    Level level{.kind = {.lifts = levels > 0,
                         .outermost = outermost && first_depth == 1,
                         .reversible = unit.reversible,
                         .sample = first_depth == 1 ? unit.sample : low_type(unit.reversible),
                         .band = band_type_},
                .whole = whole,
                .window = slice_ ? whole.intersect(slice_->window) : unit.window.value_or(whole),
                .picture = unit.picture,
                .low = {}};
    if (levels == 0) {
        places[0] = level.low = bands_.add(part_of(unit.area, in_whole_cells(level.window, unit)), count, band_type_);
        add_for_components(unit, level, 0);
    }
    for (int depth = first_depth; depth <= last_depth; ++depth) {
        const Rect read = slice_ ? level.window : level_support(level.window, level.whole, unit.reversible);
        const Rect area = part_of(band_area(level.whole), in_whole_cells(band_area(read), unit));
        level.low_is_band = depth == levels;
        level.low = level.low_is_band ? bands_.add(area, count, band_type_)
                                      : lows_.add(band_area(read), count, low_type(unit.reversible));
        level.high = bands_.add(area, 3 * count, band_type_);
        level.band_step = count * level.high.component_step;
        for (int orientation = 1; orientation < 4; ++orientation) {
            places[band_index(levels, depth, orientation)] = level.high.from_component((orientation - 1) * count);
        }
        places[0] = level.low;
        add_for_components(unit, level, depth);

        level.kind.outermost = false;
        level.kind.sample = low_type(unit.reversible);
        level.whole = unit.area.band(depth);
        level.window = read.band(1);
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
    const Rect window = unit.window.value_or(unit.area);
    const Placement planes = lows_.add(window, count, low_type(unit.reversible));
    TransformUnit last = unit;
    std::vector<std::vector<Placement>> places;
    for (int c = 0; c < count; ++c) {
        const TransformUnit alone{.area = unit.area,
                                  .picture = planes.from_component(c),
                                  .sample = low_type(unit.reversible),
                                  .reversible = unit.reversible,
                                  .components = {unit.components[c]},
                                  .window = window,
                                  .cell_width_log2 = unit.cell_width_log2,
                                  .cell_height_log2 = unit.cell_height_log2};
        places.push_back(add_uniform(alone, false)[0]);
        last.components[c].steps.clear();
    }
    const LevelKind kind{.lifts = false, .reversible = unit.reversible, .sample = unit.sample, .band = band_type_};
    add_for_components(last,
                       {.kind = kind,
                        .whole = unit.area,
                        .window = window,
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
        part.buffer = outermost ? unit.buffer : 0;
        part.picture = level.picture.from_component(first);
        part.low = level.low.from_component(first);
        part.high = level.high.from_component(first);
        for (int c = 0; c < kind.components; ++c) {
            part.steps[c] = steps_at(unit.components[first + c], depth);
            part.ranges[c] = unit.components[first + c].range;
            kind.sign_magnitude |= outermost && part.ranges[c].sign_magnitude;
        }
        first += kind.components;
        levels_.push_back(part);
    }
}

}  // namespace pelwave::detail
