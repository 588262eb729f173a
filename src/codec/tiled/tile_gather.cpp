#include "codec/tiled/tile_gather.hpp"

#include <condition_variable>
#include <map>

#include <pelwave/encoder.hpp>

#include "codec/tiled/row_copy.h"
#include "image/staging/side_by_side.hpp"

namespace pelwave::detail {

namespace {

/// Tiles that are decoded alike, into one format.
struct TileKind {
    TileDecoding decoding;
    Format format;
    int planes;

    bool operator==(const TileKind&) const = default;

    [[nodiscard]] const PyramidLevel& level() const { return decoding.picture->picture.levels[decoding.level]; }
    [[nodiscard]] bool has_separate_planes() const { return decoding.picture->picture.planes > 1; }

    /// The level and its tiles, after the wavelet's reduction.
    [[nodiscard]] ImageSize grid() const {
        const auto reduced = [&](const Extent& extent) {
            return Rect{0, 0, static_cast<std::int64_t>(extent.width), static_cast<std::int64_t>(extent.height)}.band(
                decoding.selection.reduce);
        };
        return {0, reduced(level().extent), reduced(level().tile), {}};
    }
};

struct TileUse {
    std::size_t kind;
    /// As its level counts it.
    std::size_t tile;
    const GatheredArea* area;
    /// Of the area's patch, where each component has its own tiles.
    int plane;

    [[nodiscard]] auto key() const { return std::pair(kind, tile); }
};

/// A tile on its way to the areas that use it.
struct PendingTile {
    std::span<const TileUse> uses;
    /// What it covers of its level.
    Rect area{};
    std::vector<std::uint8_t> bytes{};
    std::optional<Reader> reader = std::nullopt;
    Patch patch{};
    std::unique_ptr<DecodeTask> task = nullptr;
    RequestResult outcome{};
};

class TileGather {
public:
    TileGather(DecodeContext& context, const std::function<void(double)>& on_progress)
        : context_(context), device_(context.device.state()), on_progress_(on_progress) {}

    void add(const GatheredArea& area) {
        const TileKind own{area.task->tiled().tiles, area.patch.shape.format, area.patch.shape.planes};
        const auto found = std::find(kinds_.rbegin(), kinds_.rend(), own);
        const auto kind = found != kinds_.rend() ? static_cast<std::size_t>(kinds_.rend() - found - 1) : kinds_.size();
        if (kind == kinds_.size()) kinds_.push_back(own);
        const ImageSize grid = own.grid();
        const Rect touched = grid.tiles_at(area.area);
        const std::vector<int>& components = own.decoding.selection.components;
        for (int plane = 0; plane < (own.has_separate_planes() ? own.planes : 1); ++plane) {
            const int stored = own.has_separate_planes() && !components.empty() ? components[plane] : plane;
            for (std::int64_t row = touched.y0; row < touched.y1; ++row) {
                const std::size_t first = stored * grid.tile_count() + row * grid.tile_columns();
                for (std::int64_t column = touched.x0; column < touched.x1; ++column)
                    uses_.push_back({kind, first + column, &area, plane});
            }
        }
    }

    void run() {
        if (uses_.empty()) return;
        std::ranges::sort(uses_, {}, &TileUse::key);
        for (std::size_t use = 0; use < uses_.size(); ++use) {
            if (use == 0 || uses_[use].key() != uses_[use - 1].key()) tile_starts_.push_back(use);
        }
        const std::size_t tiles = tile_starts_.size();
        tile_starts_.push_back(uses_.size());
        const std::size_t part_size = tiles_in_group(kinds_[0]);
        device_.queue().finish_after([&] {
            context_.scheduler->run_batch(tiles, part_size, [&](std::size_t first, std::size_t count) {
                run_part(first, count);
                const std::lock_guard lock(mutex_);
                on_progress_(static_cast<double>(finished_tiles_ += count) / static_cast<double>(tiles));
                return part_size;
            });
        });
    }

private:
    [[nodiscard]] std::size_t tiles_in_group(const TileKind& kind) const {
        // The tile, its indices and a block coder's scratch.
        constexpr double bytes_per_sample = 12;
        const double samples =
            static_cast<double>(kind.grid().first_tile.extent().pixels()) * kind.format.channels() * kind.planes;
        const double weight = Demand::of(samples, samples * bytes_per_sample, device_).weight;
        return usual_count(static_cast<std::size_t>(std::max(1 / weight + 1e-6, 1.0)));
    }

    void run_part(std::size_t first, std::size_t count) {
        std::vector<PendingTile> tiles;
        SideBySide together;
        for (std::size_t index = first; index < first + count; ++index) {
            const auto uses =
                std::span(uses_).subspan(tile_starts_[index], tile_starts_[index + 1] - tile_starts_[index]);
            if (is_wanted(uses)) open(tiles.emplace_back(PendingTile{uses}), together);
        }
        const auto room = wait_for_room(together.bytes());
        const Buffer buffer = context_.scheduler->allocate_beside_groups(
            [&] { return device_.allocate_for_any_queue(together.bytes()); });
        std::vector<Task*> tasks;
        for (PendingTile& tile : tiles) {
            tile.patch.memory = buffer;
            if (tile.reader) tasks.push_back((tile.task = task_for(tile)).get());
        }
        if (!tasks.empty()) context_.scheduler->run(tasks);
        std::map<Buffer, std::vector<RowCopy>> copies;
        for (PendingTile& tile : tiles) {
            if (tile.task) tile.outcome = tile.task->take_result();
            pass_on_outcome(tile);
            for (const TileUse& use : tile.uses) add_copies(tile, use, copies[use.area->patch.memory]);
        }
        enqueue(copies, buffer);
    }

    /// The scheduler does not count the parts' buffers, so together they keep to an eighth of the budget.
    std::shared_ptr<void> wait_for_room(std::uint64_t bytes) {
        std::unique_lock lock(mutex_);
        has_room_.wait(lock, [&] { return held_bytes_ == 0 || held_bytes_ + bytes <= device_.budget() / 8; });
        held_bytes_ += bytes;
        lock.unlock();
        return {nullptr, [this, bytes](void*) {
                    const std::lock_guard again(mutex_);
                    held_bytes_ -= bytes;
                    has_room_.notify_all();
                }};
    }

    bool is_wanted(std::span<const TileUse> uses) {
        const std::lock_guard lock(mutex_);
        return std::ranges::count_if(uses, [](const TileUse& use) {
                   DecodeTask& task = *use.area->task;
                   task.guard([&] { task.throw_if_cancelled(); });
                   return !task.has_failed();
               }) > 0;
    }

    void open(PendingTile& tile, SideBySide& together) const {
        const TileKind& kind = kinds_[tile.uses[0].kind];
        const ImageSize grid = kind.grid();
        tile.area = grid.tile_area(tile.uses[0].tile % grid.tile_count());
        try {
            tile.bytes = kind.level().read_tile(tile.uses[0].tile);
            if (tile.bytes.empty()) tile.bytes = coded_samples(kind, tile.uses[0].tile);
            if (tile.bytes.empty()) return;
            ReaderOptions options = kind.decoding.picture->options;
            options.labels = kind.decoding.labels;
            const Reader reader(tile.bytes, options);
            const Rect coded = reader.tiles() != nullptr ? Rect() : reader.file().size().area;
            const Extent extent = coded.band(kind.decoding.selection.reduce).extent();
            const Extent& most = kind.level().tile;
            const std::size_t padding = kind.decoding.picture->picture.padding;
            if (coded.extent().width > most.width + padding || coded.extent().height > most.height + padding ||
                extent.width < tile.area.extent().width || extent.height < tile.area.extent().height) {
                fail(ErrorKind::corrupt, "corrupt: it is {}x{}, where the file's tiles are {}x{}", coded.width(),
                     coded.height(), most.width, most.height);
            }
            tile.patch = together.add({extent, kind.format, kind.has_separate_planes() ? 1 : kind.planes});
            tile.reader = reader;
        } catch (const Error& error) {
            tile.outcome = {{}, error, std::current_exception()};
        } catch (...) {
            tile.outcome.thrown = std::current_exception();
        }
    }

    /// A tile that is stored as it is gets a codestream, which is quick and gives it every selection.
    [[nodiscard]] std::vector<std::uint8_t> coded_samples(const TileKind& kind, std::size_t tile) const {
        const auto samples = kind.level().read_samples ? kind.level().read_samples(tile) : std::nullopt;
        if (!samples) return {};
        std::call_once(has_encoder_, [&] {
            encoder_.emplace(context_.device, EncodeOptions{.levels = 5, .colour_transform = false});
        });
        const Codestream coded = encoder_->encode(samples->view());
        return {coded.data(), coded.data() + coded.size()};
    }

    [[nodiscard]] std::unique_ptr<DecodeTask> task_for(const PendingTile& tile) const {
        const TileKind& kind = kinds_[tile.uses[0].kind];
        Selection selection = kind.decoding.selection;
        if (kind.has_separate_planes()) selection.components.clear();
        auto task = std::make_unique<DecodeTask>(
            context_, DecodeRequest{*tile.reader, std::move(selection), image_of(context_.device, tile.patch, "")});
        task->batch_stop = tile.uses[0].area->task->batch_stop;
        return task;
    }

    void pass_on_outcome(PendingTile& tile) {
        RequestResult& outcome = tile.outcome;
        if (!outcome.thrown && outcome.warnings.empty()) return;
        const TileKind& kind = kinds_[tile.uses[0].kind];
        const std::size_t level = kind.decoding.level;
        const std::string name =
            fmt::format("tile {}{}", tile.uses[0].tile, level > 0 ? fmt::format(" of pyramid level {}", level) : "");
        // Without a name, what is true of every tile is said once.
        std::vector<std::string> warnings = outcome.warnings;
        std::exception_ptr thrown = outcome.thrown;
        const ErrorKind cause = outcome.error ? outcome.error->kind() : ErrorKind::file;
        if (outcome.error && cause != ErrorKind::file && cause != ErrorKind::cancelled) {
            // The target is ours, so a tile that does not suit it differs from the first.
            const ErrorKind own = cause == ErrorKind::argument ? ErrorKind::corrupt : cause;
            const std::string message = fmt::format("{}: {}", name, outcome.error->what());
            thrown = std::make_exception_ptr(Error(own, message));
            if (kind.decoding.picture->options.partial && own != ErrorKind::memory && own != ErrorKind::device) {
                warnings = {message + "; it is left black"};
                thrown = nullptr;
            }
        }
        const std::lock_guard lock(mutex_);
        for (const TileUse& use : tile.uses) {
            DecodeTask& task = *use.area->task;
            if (thrown) task.guard([&] { std::rethrow_exception(thrown); });
            add_new_warnings(task.outcome.warnings, warnings);
        }
    }

    static void add_new_warnings(std::vector<std::string>& known, const std::vector<std::string>& warnings) {
        constexpr std::size_t most_warnings = 100;
        for (const std::string& warning : warnings) {
            if (known.size() > most_warnings || std::ranges::count(known, warning) > 0) continue;
            known.push_back(known.size() < most_warnings ? warning : "further tiles have warnings too");
        }
    }

    void add_copies(const PendingTile& tile, const TileUse& use, std::vector<RowCopy>& copies) const {
        const Patch& target = use.area->patch;
        const Rect part = tile.area.intersect(use.area->area);
        const auto pixel_bytes = static_cast<std::int64_t>(target.shape.format.pixel_bytes());
        const auto offset_in = [&](const Patch& patch, const Rect& covered, int plane) {
            return patch.offset.count() + patch.pitches.offset_of(part.y0 - covered.y0, 0, plane) +
                   (part.x0 - covered.x0) * pixel_bytes;
        };
        const bool is_separate = kinds_[use.kind].has_separate_planes();
        const bool is_decoded = tile.task && !tile.outcome.thrown;
        for (int plane = 0; plane < (is_separate ? 1 : target.shape.planes); ++plane) {
            copies.push_back({is_decoded ? offset_in(tile.patch, tile.area, plane) : -1, tile.patch.pitches.row.count(),
                              offset_in(target, use.area->area, use.plane + plane), target.pitches.row.count(),
                              static_cast<std::uint32_t>(part.width() * pixel_bytes),
                              static_cast<std::uint32_t>(part.height())});
        }
    }

    /// In the main queue, after the caller's earlier work on its images.
    void enqueue(const std::map<Buffer, std::vector<RowCopy>>& copies, const Buffer& tiles) const {
        std::vector<RowCopy> all;
        for (const auto& [target, own] : copies) all.insert(all.end(), own.begin(), own.end());
        if (all.empty()) return;
        const KernelName kernel{device_.programs().get("codec/tiled/copy_rows.cl"), "copy_rows"};
        const Buffer table = context_.scheduler->allocate_beside_groups([&] { return device_.upload_table(all); });
        std::uint32_t first = 0;
        for (const auto& [target, own] : copies) {
            constexpr std::size_t group = 64, bytes_of_item = 256;
            std::size_t most_bytes = 0;
            for (const RowCopy& copy : own) most_bytes = std::max(most_bytes, std::size_t{copy.row_bytes} * copy.rows);
            const std::size_t groups = std::min<std::size_t>(divide_up(most_bytes, group * bytes_of_item), 16384);
            const Launch size =
                device_.team_size() == 1 ? Launch(own.size(), 1) : Launch(Extent{own.size(), groups}, Extent{1, group});
            device_.queue().launch("gather tiles", kernel, size, {table, first, tiles, target});
            first += own.size();
        }
    }

    DecodeContext& context_;
    DeviceState& device_;
    const std::function<void(double)>& on_progress_;
    std::vector<TileKind> kinds_;
    /// By kind and tile.
    std::vector<TileUse> uses_;
    std::vector<std::size_t> tile_starts_;
    mutable std::once_flag has_encoder_;
    mutable std::optional<Encoder> encoder_;

    /// Guards the tasks' outcomes and the counts.
    std::mutex mutex_;
    std::condition_variable has_room_;
    std::uint64_t held_bytes_ = 0;
    std::size_t finished_tiles_ = 0;
};

}  // namespace

void gather_tiles(DecodeContext& context, std::span<const GatheredArea> areas,
                  const std::function<void(double)>& on_progress) {
    TileGather gather(context, on_progress);
    for (const GatheredArea& area : areas) gather.add(area);
    gather.run();
}

}  // namespace pelwave::detail
