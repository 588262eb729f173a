#include <pelwave/fields.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "fields/steps.hpp"

// Each frame is in one state of a cadence. A path through the states costs the misfits of its steps, and a price for
// each break. A frame takes the verdict of the cheapest path through it, and its confidence from the next cheapest.
namespace pelwave {

using namespace detail;

namespace {

struct CadenceState {
    FieldVerdict verdict;
    bool mirrored;
    bool is_combed;
    /// What leads to the next frame, and that frame's state.
    FieldStep step;
    std::size_t next;
};

constexpr std::size_t state_count = 15;
using StateCosts = std::array<float, state_count>;

constexpr std::array<CadenceState, state_count> cadence_states = [] {
    using enum FieldStep;
    std::array<CadenceState, state_count> states{{{FieldVerdict::progressive, false, false, whole, 0},
                                                  {FieldVerdict::top_first, false, true, interlaced, 1},
                                                  {FieldVerdict::bottom_first, true, true, interlaced, 2},
                                                  {FieldVerdict::field_shifted, false, true, shifted, 3},
                                                  {FieldVerdict::field_shifted, true, true, shifted, 4}}};
    // Four pictures become the frames AA BB BC CD DD.
    constexpr std::array pulldown{whole, top_repeats, shifted, bottom_repeats, whole};
    for (const std::size_t first : {5, 10}) {
        for (std::size_t phase = 0; phase < pulldown.size(); ++phase) {
            states.at(first + phase) = {FieldVerdict::telecine, first == 10, phase == 2 || phase == 3,
                                        pulldown.at(phase), first + (phase + 1) % pulldown.size()};
        }
    }
    return states;
}();

/// Dearer than any one step, so that a cut between scenes breaks no cadence.
constexpr float break_price = 3;
/// Pulldown can explain any three whole frames, but is the less likely cause.
constexpr float pulldown_price = 0.5F;
/// Interlaced video repeats a field where its source has stalled, but with no cadence.
constexpr float stall_price = 0.4F;
constexpr float least_margin = 0.2F;
/// Frames further than this from any telling step are undetermined.
constexpr std::size_t evidence_reach = 3;
/// A verdict with a smaller share of the determined frames does not make a clip mixed.
constexpr double least_share = 0.02;

float entry_price(const CadenceState& state) {
    return state.verdict == FieldVerdict::telecine ? pulldown_price : 0;
}

float misfit_of(const StepEvidence& evidence, const CadenceState& state) {
    const auto misfit = [&](FieldStep step) { return evidence.misfit(step, state.mirrored); };
    if (state.step != FieldStep::interlaced) return misfit(state.step);
    return std::min(misfit(state.step), stall_price + misfit(FieldStep::stalled));
}

/// The costs of going from each state of one frame to each of the next.
class Transition {
public:
    explicit Transition(const FieldMeasures& frame) : rise_(frame.gap_rise) {
        const StepEvidence evidence(frame);
        for (std::size_t state = 0; state < state_count; ++state) {
            misfits_[state] = misfit_of(evidence, cadence_states[state]);
        }
    }

    [[nodiscard]] float cost(std::size_t from, std::size_t to) const {
        const CadenceState& old = cadence_states[from];
        const CadenceState& next = cadence_states[to];
        if (old.next == to) return misfits_[from];
        // The step at a break may look like either side's. Where the combing starts or ends settles its place.
        const float support = next.is_combed == old.is_combed ? 0 : next.is_combed ? rise_ : -rise_;
        return break_price + entry_price(next) - support;
    }

private:
    StateCosts misfits_{};
    float rise_;
};

/// The cheapest way to each state from those that have `costs`, less a constant that keeps the floats small.
template <typename Cost>
StateCosts advanced(const StateCosts& costs, Cost cost) {
    StateCosts result;
    result.fill(HUGE_VALF);
    const float least = std::ranges::min(costs);
    for (std::size_t known = 0; known < state_count; ++known) {
        for (std::size_t state = 0; state < state_count; ++state) {
            result[state] = std::min(result[state], costs[known] - least + cost(known, state));
        }
    }
    return result;
}

FieldFinding finding_of(const StateCosts& up_to, const StateCosts& onwards) {
    std::array<float, static_cast<std::size_t>(FieldVerdict::mixed)> costs{};
    costs.fill(HUGE_VALF);
    for (std::size_t state = 0; state < state_count; ++state) {
        float& cost = costs.at(static_cast<std::size_t>(cadence_states[state].verdict));
        cost = std::min(cost, up_to[state] + onwards[state]);
    }
    const auto verdict = static_cast<FieldVerdict>(std::ranges::min_element(costs) - costs.begin());
    std::ranges::sort(costs);
    const float margin = costs[1] - costs[0];
    return margin < least_margin ? FieldFinding{} : FieldFinding{verdict, 1 - std::exp(-margin)};
}

std::vector<FieldFinding> frame_findings(std::span<const FieldMeasures> measures) {
    if (measures.empty()) return {};
    std::vector<StateCosts> up_to(measures.size());
    std::ranges::transform(cadence_states, up_to[0].begin(), entry_price);
    std::vector<bool> has_evidence(measures.size());
    for (std::size_t frame = 1; frame < measures.size(); ++frame) {
        const Transition step(measures[frame]);
        up_to[frame] =
            advanced(up_to[frame - 1], [&](std::size_t from, std::size_t to) { return step.cost(from, to); });
        if (!StepEvidence(measures[frame]).tells()) continue;
        const std::size_t end = std::min(frame + evidence_reach, measures.size());
        for (std::size_t near = frame - std::min(frame, evidence_reach); near < end; ++near) has_evidence[near] = true;
    }
    std::vector<FieldFinding> findings(measures.size());
    StateCosts onwards{};
    for (std::size_t frame = measures.size() - 1;; --frame) {
        if (has_evidence[frame]) findings[frame] = finding_of(up_to[frame], onwards);
        if (frame == 0) return findings;
        const Transition step(measures[frame]);
        onwards = advanced(onwards, [&](std::size_t to, std::size_t from) { return step.cost(from, to); });
    }
}

std::vector<FieldRange> ranges_of(const std::vector<FieldFinding>& frames) {
    std::vector<FieldRange> ranges;
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
        const auto& [verdict, confidence] = frames[frame];
        if (ranges.empty() || ranges.back().finding.verdict != verdict) ranges.push_back({frame, frame, {verdict}});
        FieldRange& range = ranges.back();
        range.last = frame;
        range.finding.confidence +=
            (confidence - range.finding.confidence) / static_cast<double>(frame + 1 - range.first);
    }
    return ranges;
}

FieldFinding clip_finding(const std::vector<FieldFinding>& frames) {
    std::array<double, static_cast<std::size_t>(FieldVerdict::mixed)> counts{};
    double determined = 0;
    double confidence = 0;
    for (const FieldFinding& frame : frames) {
        if (frame.verdict == FieldVerdict::undetermined) continue;
        ++counts.at(static_cast<std::size_t>(frame.verdict));
        ++determined;
        confidence += frame.confidence;
    }
    if (determined == 0) return {};
    const auto commonest = static_cast<FieldVerdict>(std::ranges::max_element(counts) - counts.begin());
    const auto matters = [&](double count) { return count >= least_share * determined; };
    return {std::ranges::count_if(counts, matters) > 1 ? FieldVerdict::mixed : commonest, confidence / determined};
}

}  // namespace

std::string_view to_string(FieldVerdict verdict) {
    constexpr std::array names{"progressive", "tff", "bff", "telecine", "field-shifted", "mixed", "undetermined"};
    return names.at(static_cast<std::size_t>(verdict));
}

FieldReport classify_fields(std::span<const FieldMeasures> measures) {
    std::vector<FieldFinding> frames = frame_findings(measures);
    return {clip_finding(frames), ranges_of(frames), std::move(frames)};
}

}  // namespace pelwave
