#include "ops/level_batch.hpp"

#include <algorithm>
#include <utility>

namespace pelwave::detail {

namespace {

constexpr std::int64_t most_task_rows = 128;

KernelName kernel_of(DeviceState& device, Direction direction, const LevelKind& kind) {
    std::string options = level_defines(kind, direction);
    // Left to itself the compiler takes 200, and then too few teams fit to hide each other's waits.
    if (direction == Direction::synthesis && device.teamwork() == Teamwork::ptx && kind.components <= 3)
        options += " -cl-nv-maxrregcount=168";
    return {device.programs().get(level_file(direction), options),
            direction == Direction::analysis ? "analyse" : "synthesise"};
}

Level components_of(Level level, int first, int count) {
    level.kind.colour &= first == 0;
    level.kind.components = count;
    level.kind.interleaved = false;
    for (Placement* place : {&level.picture, &level.low, &level.high}) *place = place->from_component(first);
    std::shift_left(level.steps.begin(), level.steps.end(), first);
    std::shift_left(level.ranges.begin(), level.ranges.end(), first);
    return level;
}

/// Calls `add(kind, level)` with kinds that the device has kernels for. The host device has only the usual formats',
/// and general ones for a lone component and for three colours.
template <typename Add>
void with_offered_kinds(DeviceState& device, Direction direction, const Level& level, Add& add) {
    const auto is_offered = [&](const LevelKind& kind) {
        return !device.is_host() || device.programs().offers(level_file(direction), level_defines(kind, direction));
    };
    LevelKind kind = level.kind;
    if (is_offered(kind)) return add(kind, level);
    kind.check_range = direction == Direction::analysis && kind.has_integer_picture();
    if (is_offered(kind)) return add(kind, level);
    if (kind.components == 1 || (kind.components == 3 && kind.colour && !kind.interleaved)) {
        kind.is_general = kind.has_integer_picture();
        return add(kind, level);
    }
    for (int first = 0, count = kind.colour ? 3 : 1; first < kind.components; first += std::exchange(count, 1))
        with_offered_kinds(device, direction, components_of(level, first, count), add);
}

/// The kernels leave out the 9/7's last step: low-pass times 1/K and high-pass times K, in each direction.
double lifting_gain(const LevelKind& kind, std::size_t orientation) {
    constexpr double k = 1.230174104914001;
    if (!kind.lifts || orientation == 1 || orientation == 2) return 1;
    return orientation == 0 ? 1 / (k * k) : k * k;
}

Grid grid_of(const Placement& placement, std::int64_t x, std::int64_t y) {
    return {placement.at(x, y), placement.component_step, static_cast<std::int32_t>(placement.row_step),
            static_cast<std::int32_t>(placement.column_step)};
}

bool is_aligned(const LevelKind& kind, const Grid& picture, bool is_solo) {
    if (!kind.interleaved && picture.column_step != 1) return false;
    // Wide groups may start anywhere.
    if (is_solo && kind.lifts) return true;
    if (picture.origin % 4 != 0 || picture.row_step % 4 != 0) return false;
    return kind.interleaved || kind.components == 1 || picture.component_step % 4 == 0;
}

LevelJob job_of(const Level& level, Direction direction, bool is_solo) {
    // Edges beyond the halo do not matter, and a shift by a multiple of 16 keeps both parity and the bands' alignment.
    // So a window of any picture has small coordinates.
    const Rect whole = level.whole.intersect(level.window.widened(16));
    const std::int64_t x = whole.x0 / 16 * 16;
    const std::int64_t y = whole.y0 / 16 * 16;
    const auto area_of = [&](const Rect& rect) {
        const auto narrow = [](std::int64_t value) { return static_cast<std::int32_t>(value); };
        return Area{narrow(rect.x0 - x), narrow(rect.y0 - y), narrow(rect.x1 - x), narrow(rect.y1 - y)};
    };
    const int halving = level.kind.lifts ? 1 : 0;

    LevelJob job{};
    job.whole = area_of(whole);
    job.window = area_of(level.window);
    job.picture = grid_of(level.picture, x, y);
    job.low = grid_of(level.low, x >> halving, y >> halving);
    job.high = grid_of(level.high, x >> halving, y >> halving);
    job.picture_number = level.buffer;
    job.band_step = level.band_step;
    job.low_is_band = level.low_is_band ? 1 : 0;
    job.picture_is_aligned = is_aligned(level.kind, job.picture, is_solo) ? 1 : 0;
    job.checks_range = level.kind.check_range ? 1 : 0;
    job.sample_bytes = size_of(level.kind.sample);
    job.sample_is_signed = Format(level.kind.sample).is_signed() ? 1 : 0;
    for (std::size_t c = 0; c < static_cast<std::size_t>(level.kind.components); ++c) {
        for (std::size_t orientation = 0; orientation < 4 && !level.kind.reversible; ++orientation) {
            const double step = level.steps[c][orientation] / lifting_gain(level.kind, orientation);
            job.scale[c][orientation] = static_cast<float>(direction == Direction::analysis ? 1 / step : step);
        }
        job.shift[c] = level.ranges[c].shift;
        job.minimum[c] = level.ranges[c].minimum;
        job.maximum[c] = level.ranges[c].maximum;
        job.sign_magnitude |= level.ranges[c].sign_magnitude ? 1U << c : 0;
    }
    return job;
}

/// About as many as a GPU's registers hold at once, so that the tasks run in one wave.
std::int64_t teams_per_compute_unit(const LevelKind& kind, Direction direction) {
    if (kind.components == 1) return direction == Direction::synthesis && !kind.reversible ? 20 : 24;
    return kind.reversible ? 16 : 12;
}

using JobsByBuffer = std::map<int, std::vector<LevelJob>>;

/// Tall tasks spend less on their halo, but there must be enough of them for `teams`.
std::int32_t rows_per_task(const JobsByBuffer& jobs_by_buffer, std::int32_t width, std::int64_t teams) {
    std::int64_t strip_rows = 0;
    for (const auto& [buffer, jobs] : jobs_by_buffer) {
        for (const LevelJob& job : jobs) {
            strip_rows +=
                std::int64_t{divide_up(job.window.x1 - job.window.x0, width)} * (job.window.y1 - job.window.y0);
        }
    }
    return static_cast<std::int32_t>(
        std::clamp<std::int64_t>(round_up(divide_up(strip_rows, teams), 2), 2, most_task_rows));
}

void add_tasks(std::vector<LevelTask>& tasks, std::uint32_t job, const Area& window, std::int32_t width,
               std::int32_t rows) {
    for (std::int32_t top = window.y0 / 2 * 2; top < window.y1; top += rows) {
        for (std::int32_t left = window.x0 / 4 * 4; left < window.x1; left += width) {
            tasks.push_back({job, left, top, std::min(top + rows, window.y1)});
        }
    }
}

}  // namespace

LevelBatch::LevelBatch(DeviceState& device, Direction direction, const std::vector<Level>& levels)
    : team_size_(device.team_size()) {
    int last_picture = 0;
    std::map<LevelKind, JobsByBuffer> jobs_by_kind;
    const bool is_solo = device.teamwork() == Teamwork::solo;
    const auto add = [&](const LevelKind& kind, const Level& level) {
        jobs_by_kind[kind][level.buffer].push_back(job_of(level, direction, is_solo));
        checks_range_ |= level.kind.check_range;
    };
    for (const Level& level : levels) {
        last_picture = std::max(last_picture, level.buffer);
        if (!level.window.empty()) with_offered_kinds(device, direction, level, add);
    }
    std::vector<LevelJob> all_jobs;
    all_jobs.reserve(levels.size());
    std::vector<LevelTask> tasks;
    for (const auto& [kind, jobs_by_buffer] : jobs_by_kind) {
        const std::int64_t teams =
            teams_per_compute_unit(kind, direction) * static_cast<std::int64_t>(device.info().limits.compute_units);
        const std::int32_t width = is_solo ? solo_strip_width : strip_width;
        const std::int32_t rows = rows_per_task(jobs_by_buffer, width, teams);
        const KernelName kernel = kernel_of(device, direction, kind);
        for (const auto& [buffer, jobs] : jobs_by_buffer) {
            const auto first_task = static_cast<std::uint32_t>(tasks.size());
            for (const LevelJob& job : jobs) {
                add_tasks(tasks, static_cast<std::uint32_t>(all_jobs.size()), job.window, width, rows);
                all_jobs.push_back(job);
            }
            passes_.push_back({kernel, kind, buffer, first_task, static_cast<std::uint32_t>(tasks.size())});
        }
    }
    jobs_ = device.upload_table(all_jobs);
    tasks_ = device.upload_table(tasks);
    distances_.emplace(device, last_picture + 1);
    if (direction == Direction::analysis) range_fault_.emplace(device);
}

void LevelBatch::enqueue(Queue& queue, const LevelBuffers& buffers) {
    distances_->update(queue, buffers.pictures);
    const PictureBuffer ll_bands{buffers.lows};
    for (auto pass = passes_.begin(); pass != passes_.end();) {
        const std::size_t leader = distances_->leader_of(pass->buffer);
        const auto end = std::find_if(pass, passes_.end(), [&](const Pass& other) {
            return other.kind != pass->kind || distances_->leader_of(other.buffer) != leader;
        });
        const PictureBuffer& picture = pass->kind.outermost ? buffers.pictures[leader] : ll_bands;
        const std::int64_t start = picture.start / static_cast<std::int64_t>(size_of(pass->kind.sample));
        // Synthesis lacks the last argument.
        const std::array<KernelArgument, 9> arguments{
            jobs_,          tasks_,        pass->first_task,
            picture.memory, start,         distances_->table_or(jobs_),
            buffers.lows,   buffers.bands, range_fault_ ? range_fault_->buffer() : jobs_};
        const Launch teams(std::prev(end)->end_task - pass->first_task, team_size_);
        queue.launch(pass->kind.outermost ? "colour and finest level" : "coarser levels", pass->kernel,
                     teams.costing(most_task_rows * strip_width * pass->kind.components * cycles::of_sample),
                     std::span(arguments).first(range_fault_ ? 9 : 8));
        pass = end;
    }
}

}  // namespace pelwave::detail
