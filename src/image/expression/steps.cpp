#include "image/expression/steps.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "image/kernel/fusion.hpp"

namespace pelwave::detail {

namespace {

void add_inputs(const Job& job, std::set<const ExpressionNode*>& seen, std::vector<Step>& steps) {
    for (const Operand& operand : job.operands) {
        const Expression* input = expression_in(operand);
        if (input == nullptr || !input->node().job || !seen.insert(&input->node()).second) continue;
        add_inputs(*input->node().job, seen, steps);
        steps.push_back({*input->node().job, &input->node()});
    }
}

struct NodeUse {
    std::size_t step;
    const Operand* operand;
};

}  // namespace

std::vector<Step> steps_towards(const Job& last) {
    std::set<const ExpressionNode*> seen;
    std::vector<Step> steps;
    add_inputs(last, seen, steps);
    steps.push_back({last});
    return steps;
}

std::vector<Step> fused(const Device& device, const std::vector<Step>& steps) {
    if (device.is_host()) return steps;
    std::map<const ExpressionNode*, std::vector<NodeUse>> uses;
    for (std::size_t step = 0; step < steps.size(); ++step) {
        for (const Operand& operand : steps[step].job.operands) {
            if (const Expression* input = expression_in(operand)) uses[&input->node()].push_back({step, &operand});
        }
    }
    // A group goes by the index of its last step, and lists its steps in their order.
    std::map<std::size_t, std::vector<FusedStage>> groups;
    std::vector<std::size_t> group_of(steps.size());
    for (std::size_t step = steps.size(); step-- > 0;) {
        const std::vector<NodeUse>& readers = uses[steps[step].result];
        const std::size_t wanted = readers.empty() ? step : group_of[readers[0].step];
        const auto reads_own_pixel = [&](const NodeUse& use) {
            return group_of[use.step] == wanted && !use.operand->region_for &&
                   !is_cropped(*expression_in(*use.operand));
        };
        const FusedStage own{&steps[step].job, steps[step].result};
        std::vector<FusedStage> joined = groups[wanted];
        joined.insert(joined.begin(), own);
        const bool joins = wanted != step && std::ranges::all_of(readers, reads_own_pixel) && can_fuse(joined);
        group_of[step] = joins ? wanted : step;
        groups[group_of[step]] = joins ? joined : std::vector{own};
    }
    std::vector<Step> result;
    result.reserve(groups.size());
    for (const auto& [last, stages] : groups)
        result.push_back(stages.size() == 1 ? steps[last] : Step{fused_job(stages), steps[last].result});
    return result;
}

}  // namespace pelwave::detail
