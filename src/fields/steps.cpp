#include "fields/steps.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace pelwave::detail {

namespace {

constexpr float degrees_per_radian = 180 / std::numbers::pi_v<float>;

struct Angles {
    float least;
    float most;

    [[nodiscard]] float distance_to(float angle) const { return std::max({least - angle, angle - most, 0.0F}); }
};

struct StepAngles {
    Angles lead;
    Angles excess;
};

// By FieldStep. In theory the lead is 0 for whole frames, 45 for interlaced ones, from 63 (slow motion) to 135 (fast)
// for shifted ones, and 90 with an excess of 45 where a field repeats. Lossy coding pulls each towards 0.
// Scan lines darken one field of whole frames, which gives any excess.
constexpr std::array<StepAngles, 6> step_angles{{{{-10, 10}, {-90, 90}},
                                                 {{32, 48}, {-20, 20}},
                                                 {{58, 140}, {-20, 20}},
                                                 {{55, 110}, {35, 70}},
                                                 {{55, 110}, {-70, -35}},
                                                 {{55, 110}, {35, 55}}}};
/// A step that is this many degrees off does not fit at all.
constexpr float no_fit = 15;
/// In multiples of the noise, where evidence starts to count and where it counts fully.
constexpr float least_signal = 2;
constexpr float full_signal = 4;

/// In shifted video the lead exceeds the shared motion by about the whole motion. A much smaller surplus comes from
/// graphics whose rows are drawn in pairs, and gives a steep angle only because fast motion leaves little shared.
float trusted_lead(const FieldMeasures& measures) {
    const float surplus = std::abs(measures.bottom_lead) - measures.shared_motion;
    if (measures.shared_motion <= 0 || surplus <= 0) return measures.bottom_lead;
    constexpr float doubtful = 0.2F;
    const float trust = std::clamp((surplus / measures.motion - doubtful) / doubtful, 0.0F, 1.0F);
    return std::copysign(measures.shared_motion + trust * surplus, measures.bottom_lead);
}

}  // namespace

StepEvidence::StepEvidence(const FieldMeasures& measures) {
    const float motion = std::hypot(measures.shared_motion, measures.bottom_lead);
    lead_angle_ = degrees_per_radian * std::atan2(trusted_lead(measures), measures.shared_motion);
    excess_angle_ = degrees_per_radian * std::atan2(measures.bottom_excess, motion);
    const float signal = measures.noise > 0 ? std::hypot(motion, measures.bottom_excess) / measures.noise : 0;
    weight_ = std::clamp((signal - least_signal) / (full_signal - least_signal), 0.0F, 1.0F);
}

float StepEvidence::misfit(FieldStep step, bool mirrored) const {
    const StepAngles& angles = step_angles.at(static_cast<std::size_t>(step));
    const float sign = mirrored ? -1 : 1;
    float lead = angles.lead.distance_to(sign * lead_angle_);
    // Fine stripes that roll change the fields in opposite ways, but still with no lead.
    if (step == FieldStep::whole) lead = std::min(lead, angles.lead.distance_to(180 - std::abs(lead_angle_)));
    // Like a longitude, the lead matters less towards the poles, and near them it is chance.
    constexpr float polar = 80;
    lead *= std::cos(std::min(std::abs(excess_angle_) / polar, 1.0F) * std::numbers::pi_v<float> / 2);
    const float excess = step == FieldStep::stalled ? std::abs(excess_angle_) : sign * excess_angle_;
    const float off = std::hypot(lead, angles.excess.distance_to(excess)) / no_fit;
    return weight_ * std::min(off * off, 1.0F);
}

bool StepEvidence::tells() const {
    constexpr float clearly = 0.2F;
    for (std::size_t step = 0; step < step_angles.size(); ++step) {
        for (const bool mirrored : {false, true}) {
            if (weight_ - misfit(static_cast<FieldStep>(step), mirrored) >= clearly) return true;
        }
    }
    return false;
}

}  // namespace pelwave::detail
