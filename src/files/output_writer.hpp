#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <shared_mutex>

#include "files/frame_source.hpp"

namespace pelwave::detail::files {

/// A converted frame.
struct FrameResult {
    /// `body` is written from where it lies, which is pinned memory.
    struct File {
        std::string head;
        ByteSpan body{};
    };

    /// One, but for PGX.
    std::vector<File> files;
    /// Goes before the first frame of a file.
    std::string clip_header{};
    std::string picture{};
    std::uint64_t coded_bytes = 0;
    /// Where the frame was decoded again and compared.
    std::optional<double> psnr = std::nullopt;
    std::vector<std::string> input_warnings{};
    std::vector<std::string> output_warnings{};
    /// Keeps a body alive.
    PinnedMemory memory{};
    /// For a frame too large to hold: does the work while it writes the rest of the files, and may add to the result.
    std::function<void(FrameResult&, const std::vector<Sink*>&)> stream = nullptr;
};

/// Writes the results of any thread: side by side as files of their own, or in turn into one file or pipe.
class OutputWriter {
public:
    /// `stop` ends a wait for a pipe's reader.
    OutputWriter(const Destination& destination, std::stop_token stop)
        : destination_(destination), stop_(std::move(stop)) {}

    /// Returns the names of the files that it began. An error of the kind `file` is the output's fault.
    std::vector<std::string> write(const WorkItem& item, FrameResult& result);

    /// Every item must end with this, written or not.
    void end_turn(const WorkItem& item);

    /// Puts a file of joined frames in place. One that lacks frames does not replace an earlier file.
    void finish(std::uint64_t failed_frames);

    /// Lets the files that are being written become whole, removes any other, and begins no more.
    void abandon();

private:
    std::vector<std::string> write_files(const WorkItem& item, FrameResult& result);
    std::vector<std::string> append(const WorkItem& item, FrameResult& result);
    void wait_for_turn(const WorkItem& item);

    const Destination& destination_;
    std::stop_token stop_;
    /// Shared by the threads that have a temporary file in hand.
    std::shared_mutex files_in_use_;
    std::atomic<bool> closed_ = false;

    std::mutex turn_mutex_;
    std::condition_variable turn_ended_;
    std::uint64_t turn_ = 0;
    std::optional<FileSink> clip_file_;
    std::optional<StandardOutput> pipe_;
    std::string first_picture_;
};

}  // namespace pelwave::detail::files
