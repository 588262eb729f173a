#pragma once

#include <pelwave/stream.hpp>

#include "device/workspace.hpp"
#include "image/storage/patch.hpp"

// Transfers between the host and a buffer. Pinned memory crosses PCIe as it is. Ordinary memory, sources and sinks are
// staged through small pinned chunks by several threads: a driver stages on one thread, at a sixth of the speed.
namespace pelwave::detail {

/// Rows of a buffer, and where they come from: memory, or else consecutive bytes of a source that any thread may read.
struct UploadRun {
    Rows rows;
    const std::byte* memory = nullptr;
    const Source* source = nullptr;
    std::uint64_t source_offset = 0;
};

/// Rows of a buffer, and where they go: memory, or else a sink, which gets them in order but on any thread.
struct DownloadRun {
    Rows rows;
    std::byte* memory = nullptr;
    Sink* sink = nullptr;
};

/// OpenCL cannot turn rows over, so those of the view and the patch must run the same way.
void add_runs(std::vector<UploadRun>& runs, const HostView& source, const Patch& target);
void add_runs(std::vector<DownloadRun>& runs, const Patch& source, const WritableView& target);

/// A pinned copy of a small file, or nothing where that would not pay. Threads that each bring one picture make such
/// copies side by side, and so spare their group's thread the work.
PinnedMemory prestaged(DeviceState& device, ByteSpan bytes);

/// These only queue the driver's own transfers.
void enqueue_upload(Queue& queue, const HostView& source, const Patch& target);
void enqueue_download(Queue& queue, const Patch& source, const WritableView& target);

struct Transfer {
    DeviceState& device;
    std::string_view stage;
    const Buffer& buffer;
    /// Whether the bytes between the runs mean nothing, so that one command may cover many runs.
    bool spans_gaps = true;
    /// Whether no other thread is transferring. The driver's own staging is then the quickest for one small run.
    bool is_alone = true;
    /// The threads that wait for this transfer. Beside other transfers it takes only their cores.
    std::size_t waiting_threads = 1;

    /// Commands that follow in `queue` see the data. No command may be using the buffer, and memory must last until
    /// the queue has finished. With a `mirror`, small staged uploads are only queued too.
    void upload(Queue& queue, std::vector<UploadRun> runs, ScratchPinned* mirror = nullptr) const;

    /// Queues the download and returns true, unless it needs staging.
    bool enqueue_download(Queue& queue, std::vector<DownloadRun> runs) const;

    /// For a buffer whose contents are complete. Returns when the host has them.
    void download_staged(const std::vector<DownloadRun>& runs) const;

    /// After what is in `queue`, by whichever way suits. Returns when the host has the data.
    void download(Queue& queue, const std::vector<DownloadRun>& runs) const;
};

/// Gathers the runs of several pictures, so that neighbours in a buffer share their chunks.
class StagedDownloads {
public:
    StagedDownloads(DeviceState& device, std::string_view stage) : device_(device), stage_(stage) {}

    /// Does nothing without a buffer.
    void add(Buffer buffer, const std::vector<DownloadRun>& runs) {
        if (!buffer) return;
        if (buffer != buffer_) finish();
        buffer_ = std::move(buffer);
        runs_.insert(runs_.end(), runs.begin(), runs.end());
    }

    void finish() {
        if (buffer_) Transfer{device_, stage_, buffer_}.download_staged(runs_);
        buffer_.reset();
        runs_.clear();
    }

private:
    DeviceState& device_;
    std::string_view stage_;
    Buffer buffer_;
    std::vector<DownloadRun> runs_;
};

}  // namespace pelwave::detail
