#include "image/planner/job.hpp"

#include <algorithm>
#include <cmath>

#include "device/device_state.hpp"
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

void run_job(const Device& device, Job job) {
    for (const Operand& operand : job.operands) check_operand(device, operand);
    if (job.domain.pixels() == 0) return;
    const std::vector<HostImage> host_copies = set_overlapping_inputs_aside(device, job);

    std::vector<Region> remaining = cut_at_tiles(job);
    for (Splitter splitter(HUGE_VAL);;) {
        const double allowed = std::min(splitter.limit(), static_cast<double>(device.state().available_bytes()));
        const Plan plan =
            make_plan(job, remaining, static_cast<std::uint64_t>(allowed), device.info().limits.allocation_bytes);
        Pipeline pipeline(device, job, plan);
        const auto can_resume = [&] { return pipeline.can_resume() && plan.bytes > 0; };
        if (splitter.attempt(
                static_cast<double>(plan.bytes), [&] { pipeline.run(); }, can_resume))
            return;
        // What is not done yet is planned again, smaller.
        pipeline.complete_begun_pieces();
        remaining.assign(plan.pieces.begin() + static_cast<std::ptrdiff_t>(pipeline.pieces_begun()), plan.pieces.end());
    }
}

}  // namespace pelwave::detail
