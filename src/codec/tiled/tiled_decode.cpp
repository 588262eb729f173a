#include "codec/tiled/tiled_decode.hpp"

#include "codec/decode/output_shapes.hpp"
#include "codec/tiled/tile_gather.hpp"
#include "image/staging/side_by_side.hpp"
#include "image/staging/stored_frames.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// Planes that cover an area of a request.
struct TiledOutput {
    DecodeTask* task;
    Rect covered;
    std::vector<Output> planes;
};

class TiledDecode {
public:
    explicit TiledDecode(DecodeContext& context)
        : context_(context),
          device_(context.device),
          most_bytes_(std::min<std::uint64_t>(
              {512 << 20, device_.state().budget() / 8, device_.info().limits.allocation_bytes / 2})) {}

    void run(std::span<DecodeTask* const> tasks) {
        std::vector<DecodeTask*> makers;
        std::vector<TiledOutput> outputs;
        for (DecodeTask* task : tasks) {
            task->guard([&] {
                task->throw_if_cancelled();
                task->estimate();
                if (task->strips != nullptr) return decode_strips(*task);
                if (task->stored() != nullptr) return decode_stored(*task);
                if (task->makes_images()) return makers.push_back(task);
                outputs.push_back({task, task->tiled().area, task->planes});
            });
        }
        for (std::span rest(makers); !rest.empty();) rest = rest.subspan(make_images(rest));
        for (DecodeTask* task : makers) {
            if (!task->has_failed())
                outputs.push_back({task, task->tiled().area, {task->images.begin(), task->images.end()}});
        }
        decode(outputs);
    }

private:
    /// For the first tasks whose images fit into one buffer. Returns how many they are.
    [[nodiscard]] std::size_t make_images(std::span<DecodeTask* const> tasks) const {
        SideBySide together;
        std::vector<Patch> patches;
        std::size_t count = 0;
        do {
            for (const Shape& shape : tasks[count]->shapes) patches.push_back(together.add(shape));
        } while (++count < tasks.size() && together.bytes() < most_bytes_ / 4);
        Buffer buffer;
        auto patch = patches.begin();
        for (DecodeTask* task : tasks.first(count)) {
            task->guard([&] {
                if (!buffer && together.bytes() <= device_.info().limits.allocation_bytes)
                    buffer = allocate(together.bytes());
                for (Patch own : std::span(patch, task->shapes.size())) {
                    own.memory = buffer;
                    task->images.push_back(buffer ? image_of(device_, own) : Image(device_, own.shape));
                }
            });
            patch += std::ssize(task->shapes);
        }
        return count;
    }

    void decode_stored(DecodeTask& task) {
        DeviceState& device = device_.state();
        const FrameLayout& layout = task.stored()->layout;
        StoredFrames frames(std::array{&layout}, 0);
        frames.prepare(device);
        const Buffer buffer = allocate(frames.end());
        TiledOutput output{&task, task.tiled().area, {}};
        for (const Patch& patch : frame_patches(layout, buffer, frames.offsets_of(0).plain))
            output.planes.emplace_back(image_of(device_, patch));
        decode({&output, 1});
        if (task.has_failed()) return;
        frames.enqueue_pack(device.queue(), buffer);
        Transfer{device, "download pixels", buffer}.download(device.queue(),
                                                             {task.stored_run(frames.offsets_of(0).stored)});
    }

    void decode_strips(DecodeTask& task) {
        constexpr std::uint64_t most_strip_bytes = 64 << 20;
        const Rect area = task.tiled().area;
        const std::size_t row_bytes = layout_of(task).packed_bytes() / area.height();
        const auto rows = static_cast<std::int64_t>(std::min(most_strip_bytes, most_bytes_) / row_bytes);
        PinnedMemory memory;
        for (Rect strip = area; strip.y0 < area.y1 && !task.has_failed(); strip.y0 = strip.y1) {
            strip.y1 = std::min(area.y1, tile_edge(strip.y0, rows, tile_of(task).height()));
            device_.state().reserve(memory, row_bytes * strip.height());
            TiledOutput output{&task, strip, {}};
            std::vector<HostView> views;
            std::span rest = std::as_writable_bytes(memory.bytes());
            for (const Shape& shape : task.shapes) {
                const WritableView view(rest, resized(shape, strip.extent()));
                rest = rest.subspan(view.shape().packed_bytes());
                output.planes.emplace_back(view);
                views.push_back(view);
            }
            decode({&output, 1});
            task.guard([&] { (*task.strips)(views); });
        }
    }

    /// The farthest edge of a tile within `reach` of `start`, or else the next.
    static std::int64_t tile_edge(std::int64_t start, std::int64_t reach, std::int64_t tile) {
        return std::max((start + reach) / tile, start / tile + 1) * tile;
    }

    static Rect tile_of(const DecodeTask& task) {
        const TileDecoding& tiles = task.tiled().tiles;
        const Extent& tile = tiles.picture->picture.levels[tiles.level].tile;
        return Rect{0, 0, static_cast<std::int64_t>(tile.width), static_cast<std::int64_t>(tile.height)}.band(
            tiles.selection.reduce);
    }

    /// The one shape in which a request's tiles are gathered.
    static Shape layout_of(const DecodeTask& task) {
        const TiledSelection& selection = task.tiled();
        if (std::ranges::any_of(task.shapes,
                                [&](const Shape& shape) { return shape.extent != selection.area.extent(); }))
            fail(ErrorKind::unsupported, "the tiles' components are subsampled, and so do not join into one picture");
        const bool is_separate = selection.tiles.picture->picture.planes > 1;
        if (task.shapes.size() == 1 && (!is_separate || task.shapes[0].format.channels() == 1)) return task.shapes[0];
        const StoredOutput* const stored = task.stored();
        return common_shape(selection.outputs, is_separate || stored == nullptr || !stored->layout.interleaved);
    }

    /// Outputs that the kernels cannot write are staged, as many at a time as fit.
    void decode(std::span<const TiledOutput> outputs) {
        for (const TiledOutput& output : outputs) {
            output.task->guard([&] {
                const Shape layout = layout_of(*output.task);
                const std::vector<Patch> patches = plain_patches(output.planes);
                if (patches.size() == 1 && patches[0].shape.planes == layout.planes)
                    return areas_.push_back({output.task, output.covered, patches[0]});
                add_staged(output, layout);
            });
        }
        flush();
    }

    void add_staged(const TiledOutput& output, const Shape& layout) {
        const Rect& covered = output.covered;
        const Rect tile = tile_of(*output.task);
        const auto most_pixels = static_cast<std::int64_t>(most_bytes_ / (layout.format.pixel_bytes() * layout.planes));
        const auto* view = std::get_if<WritableView>(&output.planes[0].picture());
        for (Rect part = covered; part.y0 < covered.y1; part.y0 = part.y1) {
            part.y1 = std::min(covered.y1, tile_edge(part.y0, most_pixels / covered.width(), tile.height()));
            for (part.x0 = covered.x0; part.x0 < covered.x1; part.x0 = part.x1) {
                const std::int64_t columns = most_pixels / part.height();
                part.x1 = columns >= covered.x1 - part.x0 ? covered.x1 : tile_edge(part.x0, columns, tile.width());
                part.x1 = std::min(part.x1, covered.x1);
                const Shape shape = resized(layout, part.extent());
                if (staging_.bytes() > 0 && staging_.bytes() + shape.packed_bytes() > most_bytes_) flush();
                staged_.emplace_back(areas_.size(), &output);
                areas_.push_back(
                    {output.task, part, staging_.add(shape, view != nullptr && is_bottom_up(view->pitches()))});
            }
        }
    }

    [[nodiscard]] Buffer allocate(std::size_t bytes) const {
        return context_.scheduler->allocate_beside_groups(
            [&] { return device_.state().allocate_for_any_queue(bytes); });
    }

    void flush() {
        std::vector<GatheredArea> areas = std::exchange(areas_, {});
        const auto staged = std::exchange(staged_, {});
        try {
            const Buffer buffer = staged.empty() ? nullptr : allocate(std::exchange(staging_, {}).bytes());
            for (const auto& [index, output] : staged) areas[index].patch.memory = buffer;
            gather_tiles(context_, areas, [&](double share) { report_progress(areas, share); });
            std::vector<DownloadRun> downloads;
            for (const auto& [index, output] : staged)
                areas[index].task->guard([&, &area = areas[index], to = output] { hand_over(area, *to, downloads); });
            DeviceState& device = device_.state();
            if (buffer) Transfer{device, "download pixels", buffer}.download(device.queue(), downloads);
        } catch (...) {
            for (const GatheredArea& area : areas) area.task->fail_with_current_exception();
        }
    }

    /// Areas follow each other from the top down, so the rows tell how far a lone request is.
    static void report_progress(std::span<const GatheredArea> areas, double share) {
        DecodeTask& task = *areas[0].task;
        if (areas.back().task != &task) return;
        const Rect& whole = task.tiled().area;
        const double rows = static_cast<double>(areas[0].area.y0 - whole.y0) +
                            share * static_cast<double>(areas.back().area.y1 - areas[0].area.y0);
        const double done = rows / static_cast<double>(whole.height());
        if (done < 1) task.guard([&] { task.report_progress(done); });
    }

    void hand_over(const GatheredArea& area, const TiledOutput& output, std::vector<DownloadRun>& downloads) const {
        const Box box = Box::at({static_cast<std::size_t>(area.area.x0 - output.covered.x0),
                                 static_cast<std::size_t>(area.area.y0 - output.covered.y0)},
                                area.area.extent());
        int first = 0;
        for (const Output& plane : output.planes) {
            const Shape shape = plane.shape();
            const Patch patch = output.planes.size() == 1 ? area.patch : area.patch.planes(first, shape.components());
            first += shape.components();
            const auto* view = std::get_if<WritableView>(&plane.picture());
            if (view != nullptr && patch.shape.format == shape.format &&
                is_bottom_up(view->pitches()) == is_bottom_up(patch.pitches)) {
                add_runs(downloads, patch, view->crop(box));
            } else {
                copy_to_part(image_of(device_, patch), plane, box);
            }
        }
    }

    DecodeContext& context_;
    const Device& device_;
    /// Of staged pictures at once.
    const std::uint64_t most_bytes_;
    std::vector<GatheredArea> areas_;
    /// The indices of the staged areas, with their outputs.
    std::vector<std::pair<std::size_t, const TiledOutput*>> staged_;
    SideBySide staging_;
};

}  // namespace

void decode_tiled(DecodeContext& context, std::span<DecodeTask* const> tasks) {
    TiledDecode(context).run(tasks);
}

}  // namespace pelwave::detail
