#pragma once

#include <optional>

#include "image/planner/job.hpp"

namespace pelwave::detail {

/// It has a picture or a job, or neither while it waits to be an output.
struct ExpressionNode {
    Device device;
    Shape shape;
    std::optional<Picture> picture = std::nullopt;
    /// Its inputs are all expressions. Of its one output only the shape counts.
    std::optional<Job> job = std::nullopt;
    /// The longest chain of jobs that ends here.
    int depth = 0;
};

/// Null unless the operand is an expression.
inline const Expression* expression_in(const Operand& operand) {
    return std::get_if<Expression>(&operand.picture);
}

inline bool is_cropped(const Expression& expression) {
    return expression.shape().extent != expression.node().shape.extent;
}

/// Keeps a job whose output is an expression for later.
void defer(const Device& device, Job job);

}  // namespace pelwave::detail
