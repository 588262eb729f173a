#pragma once

#include <pelwave/fields.hpp>

namespace pelwave::detail {

/// What can happen from one frame to the next, for a clip whose top field comes first.
enum class FieldStep : std::uint8_t {
    whole,       ///< Both frames hold one moment each.
    interlaced,  ///< The four fields follow each other evenly.
    shifted,     ///< The new top field belongs with the old bottom one.
    top_repeats,
    bottom_repeats,
    stalled,  ///< Either field repeats. Unlike those two, a blank field does not pass for this.
};

/// A frame's measures as a direction, which tells the step whatever the picture and its speed, and a weight.
class StepEvidence {
public:
    explicit StepEvidence(const FieldMeasures& measures);

    /// From 0 for a step that fits to the weight, which is at most 1. `mirrored` swaps the fields.
    [[nodiscard]] float misfit(FieldStep step, bool mirrored) const;

    /// Whether some step fits clearly better than another.
    [[nodiscard]] bool tells() const;

private:
    /// In degrees.
    float lead_angle_;
    float excess_angle_;
    float weight_;
};

}  // namespace pelwave::detail
