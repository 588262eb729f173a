#include "ops/separable.hpp"

#include <array>

#include "image/conversion.hpp"
#include "image/kernel/kernel_call.hpp"
#include "image/planner/job.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

Shape floats_like(const Shape& source, const Region& region) {
    return {extent_of(region), Format(SampleType::f32, source.format.channels()), source.planes};
}

/// Strips share their columns, and so the arguments of the pass across.
class KeptCall {
public:
    KernelCall& for_interval(const AxisPass& pass, const Interval& interval, const Extent& work) {
        if (!call_ || (interval != interval_ && !pass.halo)) {
            call_.reset();
            const PassArguments arguments = pass.arguments(interval);
            CallOptions options{.has_footprint = !pass.halo, .ready_tables = arguments.ready_tables};
            options.halo.at(pass.axis) = pass.halo.value_or(0);
            call_ = std::make_unique<KernelCall>(pass.kernel, arguments.from_host, work, options);
            interval_ = interval;
        }
        return *call_;
    }

private:
    Interval interval_;
    std::unique_ptr<KernelCall> call_;
};

struct Passes {
    Device device;
    Shape from;
    Extent to;
    std::vector<AxisPass> passes;
    Border border;

    [[nodiscard]] Region reach(Region piece) const {
        for (const AxisPass& pass : passes) piece[pass.axis] = pass.reach(piece[pass.axis]);
        return piece;
    }

    [[nodiscard]] std::uint64_t scratch_bytes(const Region& piece) const {
        Region region = held_region(reach(piece), from.extent, border);
        std::uint64_t bytes = 0;
        for (const AxisPass& pass : passes) {
            region[pass.axis] = piece[pass.axis];
            bytes += pass.table_bytes(piece[pass.axis]);
            if (&pass != &passes.back()) bytes += Patch::aligned_bytes(floats_like(from, region));
        }
        return bytes;
    }

    void run(std::vector<KeptCall>& calls, const Region& piece, std::span<const Window> windows) const {
        Window input = windows[0];
        for (std::size_t index = 0; index < passes.size(); ++index) {
            const AxisPass& pass = passes[index];
            Window output = windows[1];
            if (index + 1 < passes.size()) {
                output = input;
                output.region[pass.axis] = piece[pass.axis];
                output.whole[pass.axis] = to[pass.axis];
                output.patch = Patch::allocate(device, floats_like(from, output.region));
            }
            calls[index]
                .for_interval(pass, piece[pass.axis], from.extent.pixels() > to.pixels() ? from.extent : to)
                .launch(output.region, std::array{input, output});
            input = output;
        }
    }
};

}  // namespace

void check_same_components(const Shape& source, const Shape& target) {
    if (source.components() != target.components()) {
        fail(ErrorKind::argument, "a filter keeps the components, but the source is {} and the target {}",
             to_string(source), to_string(target));
    }
}

void run_passes(const Device& device, const Input& source, const Output& target, std::vector<AxisPass> passes,
                Border border, const char* name) {
    if (passes.empty()) return copy(device, source, target);
    const auto work = std::make_shared<const Passes>(
        Passes{device, source.shape(), target.shape().extent, std::move(passes), border});
    const std::vector<Picture> pictures = with_common_meaning({source.picture(), target.picture()});
    const auto start = [work] {
        const auto calls = std::make_shared<std::vector<KeptCall>>(work->passes.size());
        return Launches{
            [=](const Region& piece, std::span<const Window> windows) { work->run(*calls, piece, windows); }};
    };
    run_job(device,
            {.domain = work->to,
             .operands = {{pictures[0], false, std::bind_front(&Passes::reach, work), border}, {pictures[1], true}},
             .start = start,
             .scratch_bytes = std::bind_front(&Passes::scratch_bytes, work),
             .name = name});
}

}  // namespace pelwave::detail
