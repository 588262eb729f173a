#include "codec/decode/split_decode.hpp"

#include "codec/decode/output_shapes.hpp"
#include "image/staging/side_by_side.hpp"
#include "image/staging/stored_frames.hpp"

namespace pelwave::detail {

void SplitDecode::decode() {
    if (task_.strips != nullptr) return decode_strips(*task_.strips);
    if (task_.stored() != nullptr) return decode_stored(*task_.stored());
    task_.makes_images() ? decode_into_new_images() : decode_into(task_.planes, task_.area());
}

void SplitDecode::decode_into_new_images() {
    const Device& device = slot_.device_;
    SideBySide together;
    std::vector<Patch> patches;
    patches.reserve(task_.shapes.size());
    for (const Shape& shape : task_.shapes) patches.push_back(together.add(shape));
    Buffer buffer;
    if (together.bytes() <= device.info().limits.allocation_bytes)
        buffer = device.state().allocate_for_any_queue(together.bytes());
    std::vector<Image> images;
    for (Patch& patch : patches) {
        patch.memory = buffer;
        images.push_back(buffer ? image_of(device, patch) : Image(device, patch.shape));
    }
    decode_into({images.begin(), images.end()}, task_.area());
    task_.images = std::move(images);
}

void SplitDecode::decode_stored(const StoredOutput& frame) {
    DeviceState& device = slot_.device_.state();
    StoredFrames frames(std::array{&frame.layout}, 0);
    frames.prepare(device);
    const Buffer buffer = device.allocate_for_any_queue(frames.end());
    std::vector<Output> planes;
    for (const Patch& patch : frame_patches(frame.layout, buffer, frames.offsets_of(0).plain))
        planes.emplace_back(image_of(slot_.device_, patch));
    decode_into(std::move(planes), task_.area());
    slot_.queue_.finish_after([&] { frames.enqueue_pack(slot_.queue_, buffer); });
    task_.downloads = {task_.stored_run(frames.offsets_of(0).stored)};
    task_.undelivered = buffer;
}

void SplitDecode::decode_strips(const StripConsumer& consume) {
    // The caller takes one strip while the device makes the next.
    std::array<PinnedMemory, 2> memories;
    std::vector<HostView> finished;
    meanwhile_ = [&] {
        slot_.queue_.flush();
        if (!finished.empty()) consume(std::exchange(finished, {}));
    };
    const auto strip_from = [&](std::int64_t top) { return task_.sizes().strip_from(top, splitter_.limit()); };
    for (Rect strip = strip_from(task_.area().y0); !strip.empty(); strip = strip_from(strip.y1)) {
        std::swap(memories[0], memories[1]);
        SideBySide together;
        std::vector<Patch> patches;
        for (const Shape& shape : shapes_in(strip)) patches.push_back(together.add(shape));
        slot_.device_.state().reserve(memories[0], together.bytes());
        std::vector<WritableView> views;
        views.reserve(patches.size());
        for (const Patch& patch : patches)
            views.emplace_back(std::as_writable_bytes(memories[0].bytes()).subspan(patch.offset.count()), patch.shape);
        decode_into({views.begin(), views.end()}, strip);
        finished.assign(views.begin(), views.end());
    }
    task_.throw_if_cancelled();
    consume(finished);
}

void SplitDecode::decode_into(std::vector<Output> planes, const Rect& covered) {
    planes_ = std::move(planes);
    in_place_ = plain_patches(planes_);
    covered_ = covered;
    if (!in_place_.empty()) slot_.device_.finish();
    slot_.queue_.finish_after([&] { splitter_.run(covered, *this); });
}

std::vector<Shape> SplitDecode::shapes_in(const Rect& part) const {
    std::vector<Shape> shapes = task_.shapes;
    std::size_t output = 0;
    for (Shape& shape : shapes) {
        shape.extent = task_.request().selection.output_area(part, output).extent();
        output += shape.components();
    }
    return shapes;
}

Box SplitDecode::box_in(const Rect& part, std::size_t output) const {
    const Rect own = task_.request().selection.output_area(part, output);
    const Rect all = task_.request().selection.output_area(covered_, output);
    return Box::at({static_cast<std::size_t>(own.x0 - all.x0), static_cast<std::size_t>(own.y0 - all.y0)},
                   own.extent());
}

void SplitDecode::run(const Rect& part) {
    task_.throw_if_cancelled();
    can_retry_ = true;
    std::vector<Patch> staged;
    SideBySide together;
    for (const Shape& shape : in_place_.empty() ? shapes_in(part) : std::vector<Shape>())
        staged.push_back(together.add(shape, is_bottom_up(planes_[staged.size()])));
    const Buffer& staging = slot_.staging_.reserve(together.bytes());
    for (Patch& patch : staged) patch.memory = staging;

    const SegmentPack pack = task_.request().pack_of(part);
    const PlacedPart placed = staged.empty() ? PlacedPart{part, covered_, in_place_} : PlacedPart{part, part, staged};
    std::vector<DownloadRun> downloads;
    std::vector<std::pair<std::size_t, Box>> copies;
    for (std::size_t plane = 0, output = 0; plane < staged.size(); output += staged[plane++].shape.components()) {
        if (staged[plane].shape.extent.pixels() == 0) continue;
        const auto* view = std::get_if<WritableView>(&planes_[plane].picture());
        if (view != nullptr) add_runs(downloads, staged[plane], view->crop(box_in(part, output)));
        if (view == nullptr) copies.emplace_back(plane, box_in(part, output));
    }
    const Transfer transfer{slot_.device_.state(), "download pixels", staging, true, group_.is_alone};
    bool is_downloaded = false;
    slot_.queue_.finish_after([&] {
        slot_.windows_.enqueue(std::array{WindowWork{&task_.request(), part, &pack, {placed}}}, group_);
        can_retry_ = false;
        is_downloaded = transfer.enqueue_download(slot_.queue_, downloads);
        meanwhile_();
        slot_.windows_.finish(group_);
    });
    if (!is_downloaded) transfer.download_staged(downloads);
    for (const auto& [plane, box] : copies) copy_to_part(image_of(slot_.device_, staged[plane]), planes_[plane], box);

    finished_pixels_ += pixels_in(part);
    if (const double share = finished_pixels_ / pixels_in(task_.area()); share < 1) task_.report_progress(share);
}

bool SplitDecode::recover() {
    slot_.reset();
    return can_retry_;
}

}  // namespace pelwave::detail
