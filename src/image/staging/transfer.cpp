#include "image/staging/transfer.hpp"

#include <atomic>
#include <bit>
#include <cstring>

#include <pelwave/parallel.hpp>

#include "image/shape.hpp"
#include "image/staging/chunks.hpp"
#include "image/staging/streaming_copy.hpp"

namespace pelwave::detail {

namespace {

/// Large enough that a chunk's command costs little beside its copy, and small enough to stay in a core's cache.
constexpr std::size_t usual_chunk_bytes = 2 << 20;
/// Copying fewer bytes takes a thread no longer than a command does.
constexpr std::size_t least_prestaged_bytes = 1 << 16;
/// Copying fewer bytes costs a thread less than a command costs all threads.
constexpr std::size_t least_direct_bytes = 1 << 19;
/// With so few, the group is small and the time of this thread counts for more.
constexpr std::size_t few_runs = 32;

/// Calls `visit(first_host_row, rows)` for each run of evenly spaced rows, from the lowest address up.
template <typename View, typename Visit>
void for_each_run(const Patch& patch, const View& view, Visit visit) {
    if (patch.shape.extent.pixels() == 0) return;
    if (is_bottom_up(view.pitches())) return for_each_run(patch.turned_over(), view.upside_down(), visit);
    const Extent& extent = patch.shape.extent;
    const auto slices_adjoin = [&](const Pitches& pitches) {
        return pitches.offset_of(extent.height, 0, 0) == pitches.slice.count();
    };
    const std::size_t slices = slices_adjoin(patch.pitches) && slices_adjoin(view.pitches()) ? extent.depth : 1;
    for (int plane = 0; plane < patch.shape.planes; ++plane) {
        for (std::size_t z = 0; z < extent.depth; z += slices) {
            const std::ptrdiff_t offset = patch.offset.count() + patch.pitches.offset_of(0, z, plane);
            visit(view.row(0, plane, z), Rows{.row_bytes = patch.shape.row_bytes(),
                                              .count = extent.height * slices,
                                              .device_offset = static_cast<std::size_t>(offset),
                                              .device_pitch = static_cast<std::size_t>(patch.pitches.row.count()),
                                              .host_pitch = static_cast<std::size_t>(view.pitches().row.count())});
        }
    }
}

std::size_t chunk_bytes(const DeviceState& device) {
    return device.options().limits.staging_chunk_bytes.value_or(usual_chunk_bytes);
}

bool needs_staging(const DeviceState& device) {
    return device.info().kind != DeviceKind::cpu || device.options().limits.staging_chunk_bytes;
}

/// Joins runs that continue each other on both sides, and returns whether all lie in pinned memory.
template <typename Run>
bool join_runs(DeviceState& device, std::vector<Run>& runs) {
    std::vector<Run> joined;
    std::span<const std::byte> allocation;
    for (const Run& run : runs) {
        // No transfer may span two allocations.
        const bool is_within = std::less_equal<const std::byte*>()(allocation.data(), run.memory) &&
                               std::less<const std::byte*>()(run.memory, allocation.data() + allocation.size());
        if (!is_within) allocation = device.pinned_around(run.memory);
        if (allocation.empty()) return false;
        if (is_within && run.rows.contiguous()) {
            Run& last = joined.back();
            if (last.rows.contiguous() && last.memory + last.rows.bytes() == run.memory &&
                last.rows.device_end() == run.rows.device_offset) {
                last.rows = Rows::run(last.rows.bytes() + run.rows.bytes(), last.rows.device_offset);
                continue;
            }
        }
        joined.push_back(run);
    }
    runs = std::move(joined);
    return true;
}

/// Whether the driver's own commands are best for the runs, which it may join.
template <typename Run>
bool goes_directly(const Transfer& transfer, std::vector<Run>& runs) {
    std::erase_if(runs, [](const Run& run) { return run.rows.bytes() == 0; });
    if (std::ranges::any_of(runs, [](const Run& run) { return run.memory == nullptr; })) return false;
    DeviceState& device = transfer.device;
    if (!needs_staging(device)) return true;
    const auto has_gaps = [](const Run& run) {
        return run.rows.device_end() - run.rows.device_offset > run.rows.bytes();
    };
    if (!transfer.spans_gaps && std::ranges::any_of(runs, has_gaps)) return true;

    std::size_t bytes = 0;
    for (const Run& run : runs) bytes += run.rows.bytes();
    if (runs.empty() || (transfer.is_alone && runs.size() == 1 && bytes <= 2 * chunk_bytes(device))) return true;
    if (!join_runs(device, runs)) return false;
    const std::size_t least_bytes = runs.size() <= few_runs ? least_prestaged_bytes : least_direct_bytes;
    return runs.size() == 1 || bytes / runs.size() >= least_bytes;
}

void fill_chunk(const Chunk& chunk, std::span<const UploadRun> runs, std::uint8_t* pinned) {
    chunk.for_each_stretch([&](std::size_t run, std::size_t in_run, std::size_t in_chunk, std::size_t bytes) {
        const UploadRun& from = runs[run];
        if (from.source != nullptr) return from.source->read(from.source_offset + in_run, {pinned + in_chunk, bytes});
        streaming_copy(pinned + in_chunk, from.memory + in_run, bytes);
    });
}

void empty_chunk(const Chunk& chunk, std::span<const DownloadRun> runs, const std::uint8_t* pinned) {
    chunk.for_each_stretch([&](std::size_t run, std::size_t in_run, std::size_t in_chunk, std::size_t bytes) {
        const DownloadRun& to = runs[run];
        if (to.sink != nullptr) return to.sink->write({pinned + in_chunk, bytes});
        std::memcpy(to.memory + in_run, pinned + in_chunk, bytes);
    });
}

/// The queues of the threads that stage. They hold no kernels, so a chunk never waits behind one.
class StagingQueues {
public:
    explicit StagingQueues(DeviceState& device) : device_(device) {}

    /// A queue for this thread alone, until the pointer goes.
    auto lend() {
        const auto give_back = [this](Queue* queue) {
            const std::lock_guard lock(mutex_);
            idle_.emplace_back(queue);
            --lent_;
        };
        std::unique_ptr<Queue, decltype(give_back)> queue(take().release(), give_back);
        ++lent_;
        return queue;
    }

    [[nodiscard]] bool is_idle() const { return lent_ == 0; }

private:
    std::unique_ptr<Queue> take() {
        std::unique_lock lock(mutex_);
        if (idle_.empty()) {
            lock.unlock();
            return std::unique_ptr<Queue>(new Queue(device_.make_side_queue()));
        }
        std::unique_ptr<Queue> queue = std::move(idle_.back());
        idle_.pop_back();
        return queue;
    }

    DeviceState& device_;
    std::atomic<int> lent_ = 0;
    std::mutex mutex_;
    std::vector<std::unique_ptr<Queue>> idle_;
};

/// Calls `move(chunk, queue, pinned)` for each chunk, on several threads. A strand's chunks go in order.
template <typename Move>
void move_chunks(DeviceState& device, const std::vector<Strand>& strands, std::size_t most_threads, Move move) {
    StagingQueues& queues = device.kept<StagingQueues>();
    std::atomic<std::size_t> next = 0;
    parallel_for(std::min(strands.size(), most_threads), [&](std::size_t) {
        if (next >= strands.size()) return;
        const auto queue = queues.lend();
        const PinnedMemory pinned = device.allocate_pinned(chunk_bytes(device));
        for (std::size_t index = next++; index < strands.size(); index = next++) {
            for (const Chunk& chunk : strands[index]) move(chunk, *queue, pinned.data());
        }
    });
}

/// Whether sources and sinks can reach the device's memory where it lies.
bool is_mapped(const DeviceState& device) {
    return device.is_host() && !needs_staging(device);
}

/// Calls `move(chunk, bytes)` for each chunk of the host device's buffer. A strand's chunks go in order.
template <typename Move>
void in_place(const Buffer& buffer, const std::vector<Strand>& strands, Move move) {
    parallel_for(strands.size(), [&](std::size_t index) {
        for (const Chunk& chunk : strands[index]) move(chunk, buffer->mapped + chunk.range().device_offset);
    });
}

/// So many fill PCIe or the memory's bandwidth.
constexpr std::size_t most_copying_threads = 8;

}  // namespace

void add_runs(std::vector<UploadRun>& runs, const HostView& source, const Patch& target) {
    for_each_run(target, source, [&](const std::byte* host, const Rows& rows) { runs.push_back({rows, host}); });
}

void add_runs(std::vector<DownloadRun>& runs, const Patch& source, const WritableView& target) {
    for_each_run(source, target, [&](std::byte* host, const Rows& rows) { runs.push_back({rows, host}); });
}

PinnedMemory prestaged(DeviceState& device, ByteSpan bytes) {
    if (!needs_staging(device) || bytes.size() < least_prestaged_bytes || bytes.size() > usual_chunk_bytes ||
        !device.pinned_around(bytes.data()).empty()) {
        return {};
    }
    // Few sizes, so that the pool has them.
    PinnedMemory copy = device.allocate_pinned(std::bit_ceil(bytes.size()));
    streaming_copy(copy.data(), std::as_bytes(bytes).data(), bytes.size());
    return copy;
}

void enqueue_upload(Queue& queue, const HostView& source, const Patch& target) {
    for_each_run(target, source, [&](const std::byte* host, const Rows& rows) {
        queue.write("upload pixels", host, target.memory, rows);
    });
}

void enqueue_download(Queue& queue, const Patch& source, const WritableView& target) {
    for_each_run(source, target,
                 [&](std::byte* host, const Rows& rows) { queue.read("download pixels", source.memory, host, rows); });
}

void Transfer::upload(Queue& queue, std::vector<UploadRun> runs, ScratchPinned* mirror) const {
    const auto write = [&] {
        for (const UploadRun& run : runs) queue.write(stage, run.memory, buffer, run.rows);
    };
    // The driver's staging blocks, so it must not hold the turn.
    if (goes_directly(*this, runs)) return runs.size() == 1 ? write() : device.in_turn(write);

    if (is_mapped(device)) {
        return queue.on_host(stage, [&] {
            ChunkCutter cutter(chunk_bytes(device), spans_gaps);
            for (const UploadRun& run : runs) cutter.add(run.rows, false);
            in_place(buffer, cutter.strands(),
                     [&](const Chunk& chunk, std::uint8_t* bytes) { fill_chunk(chunk, runs, bytes); });
        });
    }
    const std::size_t span = runs.back().rows.device_end() - runs.front().rows.device_offset;
    const bool fits_mirror = mirror != nullptr && span <= 2 * chunk_bytes(device);
    ChunkCutter cutter((fits_mirror ? 2 : 1) * chunk_bytes(device), spans_gaps);
    for (const UploadRun& run : runs) cutter.add(run.rows, false);
    const std::vector<Strand>& strands = cutter.strands();
    if (fits_mirror && strands.size() == 1) {
        const Chunk& chunk = strands[0][0];
        std::uint8_t* const pinned = mirror->reserve(chunk.range().bytes()).data();
        fill_chunk(chunk, runs, pinned);
        return device.in_turn([&] { queue.write(stage, pinned, buffer, chunk.range()); });
    }
    queue.on_host(stage, [&] {
        const std::size_t threads = is_alone ? most_copying_threads : std::min(waiting_threads, most_copying_threads);
        move_chunks(device, strands, threads, [&](const Chunk& chunk, Queue& own, std::uint8_t* pinned) {
            fill_chunk(chunk, runs, pinned);
            own.finish_after([&] { device.in_turn([&] { own.write(stage, pinned, buffer, chunk.range()); }); });
        });
    });
}

bool Transfer::enqueue_download(Queue& queue, std::vector<DownloadRun> runs) const {
    if (!goes_directly(*this, runs)) return false;
    const auto read = [&] {
        for (const DownloadRun& run : runs) queue.read(stage, buffer, run.memory, run.rows);
    };
    runs.size() == 1 ? read() : device.in_turn(read);
    return true;
}

void Transfer::download_staged(const std::vector<DownloadRun>& runs) const {
    ChunkCutter cutter(chunk_bytes(device), spans_gaps);
    bool has_sinks = false;
    for (const DownloadRun& run : runs) {
        cutter.add(run.rows, run.sink != nullptr);
        has_sinks |= run.sink != nullptr;
    }
    if (is_mapped(device))
        return in_place(buffer, cutter.strands(),
                        [&](const Chunk& chunk, std::uint8_t* bytes) { empty_chunk(chunk, runs, bytes); });
    // Sinks are slow, and so are worth every core that no other transfer has.
    const std::size_t for_sinks = device.kept<StagingQueues>().is_idle() ? host_threads() : 1;
    move_chunks(device, cutter.strands(), has_sinks ? for_sinks : most_copying_threads,
                [&](const Chunk& chunk, Queue& own, std::uint8_t* pinned) {
                    own.finish_after([&] { device.in_turn([&] { own.read(stage, buffer, pinned, chunk.range()); }); });
                    empty_chunk(chunk, runs, pinned);
                });
}

void Transfer::download(Queue& queue, const std::vector<DownloadRun>& runs) const {
    bool is_queued = false;
    queue.finish_after([&] { is_queued = enqueue_download(queue, runs); });
    if (!is_queued) download_staged(runs);
}

}  // namespace pelwave::detail
