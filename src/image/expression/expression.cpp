#include <algorithm>

#include "device/device_state.hpp"
#include "image/conversion.hpp"
#include "image/expression/chain.hpp"
#include "image/planner/plan.hpp"
#include "image/shape.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// The expression's own last job where that can write the target, and otherwise a copy.
Job job_into(const Expression& expression, const Output& target) {
    const ExpressionNode& node = expression.node();
    if (!node.job || is_cropped(expression) || expression.shape() != target.shape() ||
        std::holds_alternative<Expression>(target.picture())) {
        return copy_job(expression.device(), expression, target);
    }
    Job job = *node.job;
    Operand& output = *std::ranges::find_if(job.operands, &Operand::is_output);
    output.picture = viewed_as(target.picture(), output.shape().format);
    return job;
}

}  // namespace

Expression::Expression(const Device& device, const Shape& shape)
    : node_(std::make_shared<ExpressionNode>(ExpressionNode{device, shape})), shape_(shape) {
    check_shape(shape);
}

const Device& Expression::device() const {
    return node_->device;
}

Expression Expression::crop(const Box& box) const {
    Expression part = *this;
    part.shape_ = Part::cropped(shape_, {}, box).shape;
    part.corner_ = {corner_.x + box.x, corner_.y + box.y, corner_.z + box.z};
    return part;
}

Expression Expression::as(const Format& format) const {
    const Format& own = shape_.format;
    if (format.channels() != own.channels() || format.pixel_bytes() != own.pixel_bytes() ||
        format.is_blue_first() != own.is_blue_first()) {
        fail(ErrorKind::argument, "an expression of {} cannot be viewed as {} channels of {}; convert it instead",
             to_string(shape_), format.channels(), to_string(format));
    }
    Expression view = *this;
    view.shape_.format = format;
    return view;
}

Image Expression::evaluate(const ImageOptions& options) const {
    Image image(device(), shape_, options);
    evaluate(image);
    return image;
}

void Expression::evaluate(const Output& target) const {
    run_job(device(), job_into(*this, target));
}

std::string Expression::explain() const {
    return explain(Consumer{shape_, [](const Box&, const HostView&) {}});
}

std::string Expression::explain(const Output& target) const {
    const Job last = job_into(*this, target);
    check_operands(device(), last);
    if (shape_.extent.pixels() == 0) return to_string(shape_) + ": there is nothing to do.\n";
    const Chain chain(device(), last);
    const Job job = chain.job();
    const Plan plan =
        make_plan(job, cut_at_tiles(job), device().state().available_bytes(), device().info().limits.allocation_bytes);
    const Extent largest =
        extent_of(std::ranges::max(plan.pieces, {}, [](const Region& piece) { return extent_of(piece).pixels(); }));
    return fmt::format("{}, in {} of up to {}, with {} bytes of device memory:\n{}", to_string(target.shape()),
                       plan.pieces.size() == 1 ? "1 piece" : fmt::format("{} pieces", plan.pieces.size()),
                       size_text(resized(shape_, largest)), plan.bytes, chain.describe());
}

Expression lazy(const Device& device, const Input& picture) {
    check_operands(device, {.domain = {}, .operands = {{picture.picture()}}});
    if (const auto* expression = std::get_if<Expression>(&picture.picture())) return *expression;
    const Expression leaf(device, picture.shape());
    leaf.node().picture = picture.picture();
    return leaf;
}

Expression lazy(const Image& picture) {
    return lazy(picture.device(), picture);
}

Expression deferred(const Device& device, const Shape& shape, const std::function<void(const Output&)>& work) {
    const Expression result(device, shape);
    work(Output(result));
    if (!result.node().job && shape.extent.pixels() > 0)
        fail(ErrorKind::argument, "the deferred work did not write its output");
    return result;
}

void detail::defer(const Device& device, Job job) {
    // Nodes are walked and freed by recursion.
    constexpr int longest_chain = 500;
    if (std::ranges::count_if(job.operands, &Operand::is_output) != 1 || job.has_side_results ||
        job.needs_plain_windows)
        fail(ErrorKind::argument, "{} cannot be an expression: only work whose one result is a picture can", job.name);
    Operand& output = *std::ranges::find_if(job.operands, &Operand::is_output);
    const Expression result = *expression_in(output);
    ExpressionNode& node = result.node();
    if (node.picture || node.job || is_cropped(result))
        fail(ErrorKind::argument, "an expression cannot be written to; evaluate it into an image or a view");
    // The node must not own itself.
    output.picture = Consumer{result.shape(), nullptr};
    int depth = 1;
    for (Operand& input : job.operands) {
        if (input.is_output) continue;
        input.picture = lazy(device, input_of(input.picture));
        depth = std::max(depth, expression_in(input)->node().depth + 1);
    }
    if (depth > longest_chain)
        fail(ErrorKind::limit, "an expression has at most {} steps in a row; evaluate it on the way", longest_chain);
    // Bad arguments are refused now.
    (void)job.start();
    node.depth = depth;
    node.job = std::move(job);
}

}  // namespace pelwave
