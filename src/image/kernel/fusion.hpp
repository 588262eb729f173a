#pragma once

#include "image/expression/node.hpp"

namespace pelwave::detail {

/// The job of a pixel kernel, and the node that it computes.
struct FusedStage {
    const Job* job;
    const ExpressionNode* result;
};

/// Whether one kernel can call all these in their order. Later ones read the results of earlier ones at their own
/// pixel alone, which is the caller's to check.
bool can_fuse(std::span<const FusedStage> stages);

/// It has the last stage's outputs. The other results stay in registers, rounded to their formats.
Job fused_job(std::span<const FusedStage> stages);

}  // namespace pelwave::detail
