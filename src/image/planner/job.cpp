#include "image/planner/job.hpp"

#include <algorithm>
#include <cmath>

#include "device/device_state.hpp"
#include "image/expression/chain.hpp"
#include "image/planner/overlap.hpp"
#include "image/planner/pipeline.hpp"
#include "image/shape.hpp"
#include "image/splitter.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

void check_operand(const Device& device, const Operand& operand) {
    check_shape(operand.shape());
    if (const auto* image = std::get_if<Image>(&operand.picture)) check_on_device(*image, device);
    const auto* producer = std::get_if<Producer>(&operand.picture);
    const auto* consumer = std::get_if<Consumer>(&operand.picture);
    if ((producer != nullptr && !producer->produce) || (consumer != nullptr && !consumer->consume)) {
        fail(ErrorKind::argument, "a Producer or Consumer needs a function");
    }
    const Expression* expression = expression_in(operand);
    if (expression == nullptr) return;
    const ExpressionNode& node = expression->node();
    if (node.device != device) fail(ErrorKind::argument, "the expression belongs to another Device object");
    if (!operand.is_output && !node.picture && !node.job && node.shape.extent.pixels() > 0)
        fail(ErrorKind::argument, "the expression is still waiting for the work that gives it");
}

template <typename Place>
Place place_of(const Picture& picture) {
    return std::visit(
        [](const auto& held) -> Place {
            if constexpr (std::is_constructible_v<Place, decltype(held)>) {
                return Place(held);
            } else {
                fail(ErrorKind::argument, "a Consumer cannot be read, nor a Producer or a HostView written");
            }
        },
        picture);
}

void run_pieces(const Device& device, Job job) {
    const Launches launches = job.start();
    if (job.domain.pixels() == 0) return launches.finish();
    const std::vector<HostImage> host_copies = set_overlapping_inputs_aside(device, job);

    std::vector<Region> remaining = cut_at_tiles(job);
    for (Splitter splitter(HUGE_VAL);;) {
        const double allowed = std::min(splitter.limit(), static_cast<double>(device.state().available_bytes()));
        const Plan plan =
            make_plan(job, remaining, static_cast<std::uint64_t>(allowed), device.info().limits.allocation_bytes);
        Pipeline pipeline(device, job, launches, plan);
        const auto can_resume = [&] { return pipeline.can_resume() && plan.bytes > 0; };
        if (splitter.attempt(
                static_cast<double>(plan.bytes), [&] { pipeline.run(); }, can_resume))
            return launches.finish();
        // What is not done yet is planned again, smaller.
        pipeline.complete_begun_pieces();
        remaining.assign(plan.pieces.begin() + static_cast<std::ptrdiff_t>(pipeline.pieces_begun()), plan.pieces.end());
    }
}

}  // namespace

const HostView* Operand::host_view() const {
    const HostView* view = std::get_if<HostView>(&picture);
    return view != nullptr ? view : std::get_if<WritableView>(&picture);
}

bool Job::streams() const {
    return std::ranges::any_of(operands,
                               [](const Operand& each) { return !std::holds_alternative<Image>(each.picture); });
}

Input input_of(const Picture& picture) {
    return place_of<Input>(picture);
}

Output output_of(const Picture& picture) {
    return place_of<Output>(picture);
}

Picture cropped(const Picture& picture, const Box& box) {
    const Shape shape = Part::cropped(shape_of(picture), {}, box).shape;
    const auto moved = [box](Box part) {
        part.x += box.x, part.y += box.y, part.z += box.z;
        return part;
    };
    return std::visit(
        [&](const auto& held) -> Picture {
            if constexpr (requires { held.produce; }) {
                return Producer{
                    shape, [=](const Box& part, const WritableView& pixels) { held.produce(moved(part), pixels); }};
            } else if constexpr (requires { held.consume; }) {
                return Consumer{shape,
                                [=](const Box& part, const HostView& pixels) { held.consume(moved(part), pixels); }};
            } else {
                return held.crop(box);
            }
        },
        picture);
}

void check_operands(const Device& device, const Job& job) {
    for (const Operand& operand : job.operands) check_operand(device, operand);
}

void run_job(const Device& device, Job job) {
    check_operands(device, job);
    const auto has_expression = [&](bool as_output) {
        return std::ranges::any_of(job.operands, [&](const Operand& operand) {
            return operand.is_output == as_output && expression_in(operand) != nullptr;
        });
    };
    if (has_expression(true)) return defer(device, std::move(job));
    if (!has_expression(false)) return run_pieces(device, std::move(job));
    const Chain chain(device, job);
    run_pieces(device, chain.job());
}

}  // namespace pelwave::detail
