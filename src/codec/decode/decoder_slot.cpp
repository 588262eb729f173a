#include "codec/decode/decoder_slot.hpp"

#include "codec/decode/split_decode.hpp"
#include "image/staging/side_by_side.hpp"
#include "image/staging/stored_frames.hpp"

namespace pelwave::detail {

namespace {

/// Where the outputs of a group lie on the device: in place, in new images, or in a staging buffer.
class GroupOutputs {
public:
    GroupOutputs(const Device& device, std::vector<DecodeTask*> tasks, ScratchBuffer& staging)
        : device_(device), tasks_(std::move(tasks)), placed_(tasks_.size()) {
        SideBySide made;
        SideBySide staged;
        std::vector<const FrameLayout*> layouts;
        bool writes_images = false;
        for (std::size_t index = 0; index < tasks_.size(); ++index) {
            const DecodeTask& task = *tasks_[index];
            auto& [patches, is_staged] = placed_[index];
            if (task.stored() != nullptr) layouts.push_back(&task.stored()->layout);
            patches = plain_patches(task.planes);
            writes_images |= !patches.empty();
            if (!patches.empty()) continue;
            is_staged = !task.makes_images();
            for (std::size_t plane = 0; plane < task.shapes.size(); ++plane) {
                patches.push_back(is_staged ? staged.add(task.shapes[plane], is_bottom_up(task.planes[plane]))
                                            : made.add(task.shapes[plane]));
            }
        }
        frames_.emplace(layouts, staged.bytes()).prepare(device.state());
        const Buffer results = made.bytes() > 0 ? device.state().allocate_for_any_queue(made.bytes()) : nullptr;
        if (frames_->end() > 0) staging_ = staging.reserve(frames_->end());
        for (std::size_t index = 0, frame = 0; index < tasks_.size(); ++index) {
            auto& [patches, is_staged] = placed_[index];
            if (const StoredOutput* stored = tasks_[index]->stored())
                patches = frame_patches(stored->layout, staging_, frames_->offsets_of(frame++).plain);
            for (Patch& patch : patches) {
                if (!patch.memory) patch.memory = is_staged ? staging_ : results;
            }
        }
        // The caller's earlier work on its images comes first.
        if (writes_images) device.finish();
    }

    [[nodiscard]] const std::vector<Patch>& patches_of(std::size_t task) const { return placed_[task].patches; }

    /// Returns false if the downloads need staging, and are left for the tasks' delivery.
    bool enqueue_downloads(Queue& queue, bool is_alone) {
        if (!staging_) return true;
        DeviceState& device = device_.state();
        device.in_turn([&] { frames_->enqueue_pack(queue, staging_); });
        std::vector<DownloadRun> all;
        for (std::size_t index = 0, frame = 0; index < tasks_.size(); ++index) {
            DecodeTask& task = *tasks_[index];
            task.downloads.clear();
            if (task.stored() != nullptr)
                task.downloads.push_back(task.stored_run(frames_->offsets_of(frame++).stored));
            for (std::size_t plane = 0; plane < task.planes.size(); ++plane) {
                if (const auto* view = std::get_if<WritableView>(&task.planes[plane].picture()))
                    add_runs(task.downloads, placed_[index].patches[plane], *view);
            }
            all.insert(all.end(), task.downloads.begin(), task.downloads.end());
        }
        return Transfer{device, "download pixels", staging_, true, is_alone}.enqueue_download(queue, std::move(all));
    }

    /// Once the queue has finished.
    void hand_over(bool is_downloaded) const {
        bool has_copied = false;
        for (std::size_t index = 0; index < tasks_.size(); ++index) {
            DecodeTask& task = *tasks_[index];
            const auto& [patches, is_staged] = placed_[index];
            task.images.clear();
            for (std::size_t plane = 0; plane < task.shapes.size(); ++plane) {
                if (task.makes_images()) task.images.push_back(image_of(device_, patches[plane]));
                const auto* image = is_staged ? std::get_if<Image>(&task.planes[plane].picture()) : nullptr;
                if (image != nullptr) copy(image_of(device_, patches[plane]), *image);
                has_copied |= image != nullptr;
            }
        }
        if (has_copied) device_.finish();
        for (DecodeTask* task : tasks_)
            task->undelivered = is_downloaded || task->downloads.empty() ? nullptr : staging_;
    }

private:
    struct Placed {
        std::vector<Patch> patches;
        bool is_staged = false;
    };

    const Device& device_;
    std::vector<DecodeTask*> tasks_;
    std::vector<Placed> placed_;
    std::optional<StoredFrames> frames_;
    Buffer staging_;
};

}  // namespace

bool is_bottom_up(const Output& plane) {
    const auto* view = std::get_if<WritableView>(&plane.picture());
    return view != nullptr && is_bottom_up(view->pitches());
}

void DecoderSlot::run(Group& group) {
    workspace_.begin_group(group.tasks.size(), group.tasks[0]->demand.weight, group.is_alone);
    auto& first = static_cast<DecodeTask&>(*group.tasks[0]);
    if (group.tasks.size() > 1 || first.chosen_blocks()) return run_at_once(group);

    Splitter splitter(first.sizes().most_pixels());
    const auto recover = [&] {
        reset();
        return true;
    };
    if (!first.is_streamed && first.fits_at_once() &&
        splitter.attempt(
            pixels_in(first.area()), [&] { run_at_once(group); }, recover)) {
        return;
    }
    group.commands_are_queued();
    SplitDecode(*this, first, splitter, group).decode();
}

void DecoderSlot::run_at_once(Group& group) {
    std::vector<WindowWork> windows;
    std::vector<DecodeTask*> output_tasks;
    for (Task* task : group.tasks) {
        auto& own = static_cast<DecodeTask&>(*task);
        if (group.tasks.size() > 1) own.load_pack();
        WindowWork& work =
            windows.emplace_back(WindowWork{&own.request(), own.area(), own.pack(), {}, own.chosen_blocks()});
        for (DecodeTask* output : own.outputs()) {
            work.outputs.push_back({output->area(), output->area(), {}});
            output_tasks.push_back(output);
        }
    }
    GroupOutputs outputs(device_, std::move(output_tasks), staging_);
    std::size_t index = 0;
    for (WindowWork& work : windows) {
        for (PlacedPart& placed : work.outputs) placed.patches = outputs.patches_of(index++);
    }

    bool is_downloaded = false;
    try {
        windows_.enqueue(windows, group);
        is_downloaded = outputs.enqueue_downloads(queue_, group.is_alone);
        group.commands_are_queued();
        windows_.finish(group);
    } catch (...) {
        // The new images go back to the pool.
        queue_.drain();
        throw;
    }
    outputs.hand_over(is_downloaded);
    if (!is_downloaded) staging_.take();
}

void DecoderSlot::reset() noexcept {
    queue_.drain();
    windows_.drop_plans();
    workspace_.release();
}

}  // namespace pelwave::detail
