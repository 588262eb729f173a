#pragma once

#include "image/expression/node.hpp"

namespace pelwave::detail {

/// A job of an evaluation, and the node that it computes. The last has none, and writes the real outputs.
struct Step {
    Job job;
    const ExpressionNode* result = nullptr;
};

/// The jobs that `last` depends on, each once and after its inputs', and then `last`.
std::vector<Step> steps_towards(const Job& last);

/// Joins each pixel kernel to the steps that read it, where they are one kernel and read only each call's own pixel.
std::vector<Step> fused(const Device& device, const std::vector<Step>& steps);

}  // namespace pelwave::detail
