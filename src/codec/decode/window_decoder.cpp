#include "codec/decode/window_decoder.hpp"

namespace pelwave::detail {

namespace {

constexpr std::size_t long_upload_bytes = 4 << 20;

OutputJob output_job(const OpenRequest& request, const PlacedPart& placed, PictureBuffers& targets) {
    const ResolvedSelection& selection = request.selection;
    OutputJob job{request.window_for(placed.part).windows, {}, {}};
    std::vector<Patch> patches(placed.patches.begin(), placed.patches.end());
    job.buffer = targets.add(patches);
    for (const Patch& patch : patches) {
        const Rect covered = selection.output_area(placed.covered, job.targets.size());
        const std::size_t sample_bytes = size_of(patch.shape.format.type());
        const Placement first = Placement::of(patch, covered.x0, covered.y0);
        for (int c = 0; c < patch.shape.components(); ++c) {
            job.areas.push_back(selection.output_area(placed.part, job.targets.size()));
            job.targets.push_back({first.from_component(c), sample_bytes});
        }
    }
    return job;
}

WindowJob window_job(const WindowWork& work, PictureBuffers& targets) {
    const OpenRequest& request = *work.request;
    WindowJob job{request.packet_plan(),
                  request.window_for(work.part),
                  request.selection.recipe,
                  request.selection.outputs[0].subsampling,
                  {},
                  work.blocks};
    for (const PlacedPart& placed : work.outputs) job.outputs.push_back(output_job(request, placed, targets));
    return job;
}

}  // namespace

void WindowDecoder::upload(std::vector<UploadRun> runs, std::uint64_t bytes, const Group& group) {
    const Transfer transfer{workspace_.device(), "upload codestream", bytes_.reserve(bytes + coded_bytes_slack), true,
                            group.is_alone,      group.threads};
    transfer.upload(queue_, std::move(runs), &workspace_.pinned("codestreams"));
}

void WindowDecoder::enqueue(std::span<const WindowWork> windows, Group& group) {
    DeviceState& device = workspace_.device();
    OpenRequest& first = *windows[0].request;
    const bool uploads_first = windows[0].pack == nullptr;
    if (uploads_first) {
        const std::uint64_t end = first.headers.end;
        upload({{Rows::run(end), std::as_bytes(first.file.source.memory()).data()}}, end, group);
        queue_.flush();
    }

    PictureBuffers targets;
    std::vector<WindowJob> jobs;
    std::vector<const SegmentPack*> packs;
    jobs.reserve(windows.size());
    for (const WindowWork& work : windows) {
        jobs.push_back(window_job(work, targets));
        packs.push_back(work.pack);
    }
    plan_ = &plans_.find_or_make(
        [&](const DecodePlan& plan) { return plan.jobs() == jobs; },
        [&](const DecodePlan& plan) {
            return plan.jobs()[0].packets == jobs[0].packets && plan.jobs()[0].window == jobs[0].window;
        },
        [&] { return std::make_unique<DecodePlan>(workspace_, std::move(jobs), recent_table_); });

    queue_.on_host("read packet headers (host)", [&] {
        if (uploads_first) packs[0] = &own_pack_.emplace(first.pack_of(windows[0].part));
        packs_.assign(std::move(packs));
        packs_.naming_offsets([&] { plan_->coder().prepare(packs_.coded()); });
    });
    // After the bytes, the lists would have to wait for the bytes of all other groups.
    device.in_turn([&] { plan_->coder().send(queue_); });
    if (!uploads_first) upload(packs_.runs(), packs_.size(), group);
    // Kernels that wait in the driver's queues, for a long upload or a long kernel, hold up other groups.
    if (!group.is_alone && packs_.size() > long_upload_bytes) queue_.finish();
    if (group.borrows) {
        plan_->release();
        if (plan_->coder().enqueue_first(queue_, bytes_.get())) {
            group.commands_are_queued();
            queue_.finish();
        }
        group.begin_loan();
    }
    plan_->reserve();
    device.in_turn([&] { plan_->enqueue(queue_, bytes_.get(), targets.all()); });
}

void WindowDecoder::finish(Group& group) {
    packs_.naming_offsets([&] { plan_->coder().finish(queue_); });
    if (!group.borrows) return;
    plan_->release();
    group.end_loan();
}

void WindowDecoder::drop_plans() {
    plan_ = nullptr;
    plans_.clear();
}

}  // namespace pelwave::detail
