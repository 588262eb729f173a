#pragma once

#include <optional>
#include <vector>

#include "ops/level_batch.hpp"

namespace pelwave::detail {

struct ComponentTransform {
    int levels = 0;
    SampleRange range{};
    /// By band: the value that an index of 1 stands for. Empty where coefficients are not quantised.
    std::vector<float> steps{};
};

/// Components that cover the same area with the same wavelet: a whole picture, a tile, or a part of one's components.
struct TransformUnit {
    Rect area;
    Placement picture;
    SampleType sample = SampleType::u8;
    bool reversible = true;
    /// Whether the first three components go through the colour transform.
    bool colour = false;
    /// Analysis only: whether samples are checked against their range.
    bool check_range = false;
    /// Only in synthesis may their levels differ, and then they are just the three of a colour transform.
    std::vector<ComponentTransform> components{};
    /// Synthesis only: the part of the area to make. The bands then hold its `band_supports`, rounded out to whole
    /// cells of these sizes, so that code-blocks fit.
    std::optional<Rect> window = std::nullopt;
    int cell_width_log2 = 0;
    int cell_height_log2 = 0;
    /// Which buffer holds the picture.
    int buffer = 0;
};

/// One level of analysis on a window of its input, which is the picture at depth 1 and else the LL before.
/// With no wavelet the depth is 1 too. The window's edges are multiples of 4.
struct LevelSlice {
    int depth = 1;
    Rect window;
};

/// Colour transform, wavelet and quantisation of any number of units, fused and batched. It says where each band
/// lies in one buffer; the same units give the same places in both directions.
class TransformPlan {
public:
    TransformPlan(Direction direction, SampleType band_type) : direction_(direction), band_type_(band_type) {}

    /// Makes only that slice of each unit. Below depth 1 a unit's `picture` comes from `add_lows`. The first band's
    /// place is that of the slice's LL, which lies among the lows unless the level is the last.
    TransformPlan(SampleType band_type, const LevelSlice& slice)
        : direction_(Direction::analysis), band_type_(band_type), slice_(slice) {}

    /// Returns the places of the unit's bands, by component and band.
    std::vector<std::vector<Placement>> add(const TransformUnit& unit);

    Placement add_lows(const Rect& area, int planes, bool reversible) {
        return lows_.add(area, planes, low_type(reversible));
    }
    [[nodiscard]] SampleType low_type(bool reversible) const { return reversible ? band_type_ : SampleType::f32; }

    [[nodiscard]] SampleType band_type() const { return band_type_; }
    [[nodiscard]] Direction direction() const { return direction_; }
    [[nodiscard]] std::size_t band_bytes() const { return bands_.bytes(); }
    [[nodiscard]] std::size_t low_bytes() const { return lows_.bytes(); }
    [[nodiscard]] LevelBatch batch(DeviceState& device) const { return {device, direction_, levels_}; }

private:
    std::vector<std::vector<Placement>> add_uniform(const TransformUnit& unit, bool outermost);
    std::vector<std::vector<Placement>> add_uneven(const TransformUnit& unit);
    void add_for_components(const TransformUnit& unit, const Level& level, int depth);

    Direction direction_;
    SampleType band_type_;
    std::optional<LevelSlice> slice_;
    PlaneArena bands_;
    PlaneArena lows_;
    std::vector<Level> levels_;
};

/// The range of a format's samples, centred on zero if `level_shift` is set.
SampleRange range_of(const Format& format, bool level_shift);

}  // namespace pelwave::detail
