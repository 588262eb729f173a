#include "codec/encode/encoder_slot.hpp"

#include "codec/encode/rate_control.hpp"
#include "codec/encode/strip_blocks.hpp"
#include "codestream/assembled_file.hpp"
#include "image/staging/side_by_side.hpp"
#include "image/staging/stored_frames.hpp"

namespace pelwave::detail {

namespace {

/// None unless the kernels can read the task's images where they lie.
std::vector<Patch> sources_in_place(const EncodeTask& task) {
    // Separate planes may lie at any distances, and a colour transform needs even ones.
    if (task.planes().size() > 1 && task.setup()->parameters.defaults.colour_transform) return {};
    return plain_patches(task.planes());
}

}  // namespace

EncoderSlot::EncodePlan::EncodePlan(Workspace& workspace, Queue& queue, std::shared_ptr<const EncodeSetup> kind,
                                    std::vector<PictureMap> maps)
    : setup(std::move(kind)),
      layout(setup->parameters, {}),
      pictures(std::move(maps)),
      blocks(workspace, queue, layout),
      writer(layout, {}),
      gatherer(workspace) {
    blocks.plan_whole(pictures);
}

void EncoderSlot::run(Group& group) {
    workspace_.begin_group(group.tasks.size(), group.tasks[0]->demand.weight, group.is_alone);
    std::vector<EncodeTask*> tasks;
    for (Task* task : group.tasks) tasks.push_back(static_cast<EncodeTask*>(task));
    // Several pictures are halved by the scheduler, and one by its strips.
    const auto can_go_in_strips = [&] { return tasks.size() == 1; };
    if (!tasks[0]->is_streamed && Splitter(1).attempt(
                                      1, [&] { run_at_once(group, tasks); }, can_go_in_strips))
        return;
    group.commands_are_queued();
    run_in_strips(*tasks[0]);
}

void EncoderSlot::reset() noexcept {
    queue_.drain();
    plans_.clear();
    workspace_.release();
}

EncoderSlot::DevicePictures EncoderSlot::stage(std::span<EncodeTask* const> tasks, const Group& group) {
    DeviceState& device = device_.state();
    std::vector<std::vector<Patch>> patches;
    SideBySide staged;
    std::vector<const FrameLayout*> layouts;
    for (const EncodeTask* task : tasks) {
        if (task->stored()) layouts.push_back(&task->stored()->layout);
        std::vector<Patch>& own = patches.emplace_back(sources_in_place(*task));
        if (!own.empty()) continue;
        for (const Input& plane : task->planes()) {
            const auto* view = std::get_if<HostView>(&plane.picture());
            own.push_back(staged.add(plane.shape(),
                                     view != nullptr && task->planes().size() == 1 && is_bottom_up(view->pitches())));
        }
    }
    StoredFrames frames(layouts, staged.bytes());
    frames.prepare(device);
    const Buffer staging = frames.end() > 0 ? workspace_.buffer("inputs").reserve(frames.end()) : nullptr;

    std::vector<UploadRun> runs;
    std::vector<UploadRun> stored_runs;
    std::vector<std::pair<const Input*, Patch>> copies;
    bool reads_images = false;
    for (std::size_t index = 0; index < tasks.size(); ++index) {
        const EncodeTask& task = *tasks[index];
        if (task.stored()) {
            const StoredFrames::Offsets& offsets = frames.offsets_of(stored_runs.size());
            stored_runs.push_back(task.stored_run(offsets.stored));
            patches[index] = frame_patches(task.stored()->layout, staging, offsets.plain);
        }
        for (std::size_t plane = 0; plane < task.planes().size(); ++plane) {
            Patch& patch = patches[index][plane];
            reads_images |= patch.memory != nullptr;
            if (patch.memory) continue;
            patch.memory = staging;
            const auto* view = std::get_if<HostView>(&task.planes()[plane].picture());
            if (view != nullptr && is_bottom_up(view->pitches()) == is_bottom_up(patch.pitches)) {
                add_runs(runs, *view, patch);
            } else {
                copies.emplace_back(&task.planes()[plane], patch);
            }
        }
    }
    if (staging) {
        runs.insert(runs.end(), stored_runs.begin(), stored_runs.end());
        const Transfer transfer{device, "upload pixels", staging, true, group.is_alone, group.threads};
        transfer.upload(queue_, std::move(runs), &workspace_.pinned("inputs"));
        if (!layouts.empty()) device.in_turn([&] { frames.enqueue_unpack(queue_, staging); });
    }
    // An upload may span the planes that are copied, and so comes first.
    if (!copies.empty()) queue_.finish();
    for (const auto& [plane, patch] : copies) copy(device_, *plane, image_of(device_, patch));
    if (reads_images || !copies.empty()) device_.finish();

    // A frame that is converted comes alone.
    if (const auto& conversion = tasks[0]->setup()->conversion)
        patches[0] = {conversion->enqueue(workspace_, queue_, patches[0])};
    DevicePictures pictures{.is_staged = staging != nullptr};
    for (std::vector<Patch>& own : patches) {
        const int buffer = pictures.buffers.add(own);
        pictures.maps.emplace_back(PictureMap::of(own, &tasks[0]->setup()->parameters.size)).buffer = buffer;
    }
    return pictures;
}

void EncoderSlot::run_at_once(Group& group, std::span<EncodeTask* const> tasks) {
    const std::shared_ptr<const EncodeSetup>& setup = tasks[0]->setup();
    const DevicePictures pictures = stage(tasks, group);
    EncodePlan& plan = plans_.find_or_make(
        [&](const EncodePlan& kept) { return kept.setup == setup && kept.pictures == pictures.maps; },
        [&](const EncodePlan& kept) { return kept.setup == setup; },
        [&] { return std::make_unique<EncodePlan>(workspace_, queue_, setup, pictures.maps); });
    if (group.borrows) {
        plan.blocks.release();
        // The loan would lie idle during the upload.
        if (pictures.is_staged && group.is_short_of_memory) {
            group.commands_are_queued();
            queue_.finish();
        }
        group.begin_loan();
    }
    plan.blocks.reserve();
    plan.blocks.transform(pictures.buffers.all());
    group.commands_are_queued();
    const auto check_range = [&] {
        if (plan.blocks.was_in_range()) return;
        if (tasks.size() > 1) fail(ErrorKind::argument, "a picture has a sample outside its range");
        tasks[0]->source_image().fail_for_sample_out_of_range();
    };
    const auto end_loan = [&] {
        if (!group.borrows) return;
        plan.blocks.release();
        group.end_loan();
    };
    // Rate control needs the indices to its end.
    const bool ends_loan_early = group.borrows && setup->target.takes_all(setup->parameters);
    // The check's transfer waits behind other groups' downloads, or behind Part 1's long kernel if it comes late.
    const bool checks_late = ends_loan_early && (setup->parameters.size.rsiz & rsiz_ht) != 0;
    if (!checks_late) check_range();
    if (ends_loan_early) {
        plan.blocks.consume_indices();
        end_loan();
    }
    if (checks_late) check_range();

    std::vector<const WriteOptions*> writings;
    for (const EncodeTask* task : tasks) writings.push_back(&task->writing());
    RateControl control(queue_, plan.layout, plan.writer, std::move(writings), plan.blocks, setup->target);
    const Assembly& files = control.run([&](const Assembly& tried) {
        tasks[0]->throw_if_cancelled();
        const PinnedMemory bytes =
            plan.gatherer.gather(queue_, tried, plan.blocks.bytes(), plan.blocks.cleanup_places());
        return tasks[0]->source_image().psnr_of(device_, MemorySource(bytes.bytes()));
    });
    end_loan();
    hand_over(plan, files, tasks, control.psnr());
}

void EncoderSlot::hand_over(EncodePlan& plan, const Assembly& files, std::span<EncodeTask* const> tasks,
                            std::optional<double> psnr) {
    const Batch& blocks = plan.blocks;
    Buffer on_device;
    std::shared_ptr<PinnedMemory> on_host;
    if (tasks[0]->passes_through()) {
        on_device = plan.gatherer.gather_on_device(queue_, files, blocks.bytes(), blocks.cleanup_places());
    } else {
        on_host = std::make_shared<PinnedMemory>(
            plan.gatherer.gather(queue_, files, blocks.bytes(), blocks.cleanup_places()));
    }
    for (std::size_t index = 0, start = 0; index < tasks.size(); start = files.ends[index++]) {
        if (on_device) tasks[index]->keep_on_device(on_device, {start, files.ends[index]}, psnr);
        if (on_host)
            tasks[index]->keep_in_memory({{on_host, on_host->data() + start}, files.ends[index] - start}, psnr);
    }
}

void EncoderSlot::run_in_strips(EncodeTask& task) {
    // The strips may need all of the budget.
    reset();

    SourceImage source = task.source_image();
    double all_samples = 0;
    for (SourceImage::Part& part : source.parts) {
        const double row_samples = static_cast<double>(part.shape.extent.width) * part.shape.components();
        part.read = [&, read = part.read, row_samples, before = all_samples](std::size_t top,
                                                                             const WritableView& rows) {
            task.throw_if_cancelled();
            task.report_progress((before + static_cast<double>(top) * row_samples) / all_samples);
            read(top, rows);
        };
        all_samples += row_samples * static_cast<double>(part.shape.extent.height);
    }
    const EncodeSetup& setup = *task.setup();
    const Layout layout(setup.parameters, {});
    StripBlocks blocks(workspace_, queue_, layout, source);
    CodestreamWriter writer(layout, {});
    RateControl control(queue_, layout, writer, {&task.writing()}, blocks, setup.target);
    const auto psnr_of = [&](const Assembly& file) {
        return source.psnr_of(device_, AssembledFile(file, blocks.bytes()));
    };
    const AssembledFile file(control.run(psnr_of), blocks.bytes());
    task.write_now(file, control.psnr());
}

}  // namespace pelwave::detail
