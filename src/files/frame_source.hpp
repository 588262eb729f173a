#pragma once

#include <map>
#include <mutex>
#include <set>

#include "files/destination.hpp"
#include "files/run_statistics.hpp"

namespace pelwave::detail::files {

/// A frame to convert.
struct WorkItem {
    /// Counts the items from 0.
    std::uint64_t turn = 0;
    std::string input;
    /// For messages.
    std::string name;
    std::string output;
    /// If there is none, `input` is a file that has yet to be opened.
    std::optional<ClipFrame> frame;
    /// Whether nothing has the output's name.
    bool is_output_new = false;
};

/// Hands out the frames of the input in order, to any thread. What it skips or refuses goes into the statistics.
class FrameSource {
public:
    /// Throws if the input and the output do not suit each other, or if a single input is bad from its start.
    FrameSource(InputList inputs, const InputFormats& formats, const Destination& destination,
                const FileOptions& options, RunStatistics& statistics, const std::stop_token& stop);

    [[nodiscard]] const InputList& inputs() const { return inputs_; }
    [[nodiscard]] bool is_sequence() const { return !clip_ || clip_->has_several(); }
    [[nodiscard]] std::optional<std::uint64_t> expected_frames() const;

    std::optional<WorkItem> next(const BufferProvider& buffer);

    /// The item's frame. Opens its file if need be, and may run beside `next`.
    [[nodiscard]] ClipFrame frame_of(const WorkItem& item, const BufferProvider& buffer) const;

    /// The file that would follow the last frame, if an earlier and longer run left one.
    [[nodiscard]] std::optional<std::string> stale_output() const;

private:
    void find_rivals();
    [[nodiscard]] bool has_no_rival(std::size_t file) const;
    std::optional<WorkItem> next_of_clip(ClipReader& clip, const BufferProvider& buffer);
    [[nodiscard]] std::string output_of(const InputFile& file) const;
    [[nodiscard]] bool replaces_input(const std::string& output) const;
    /// Also finds out whether its output is new.
    bool is_wanted(WorkItem& item);

    InputList inputs_;
    const InputFormats& formats_;
    const Destination& destination_;
    const FileOptions& options_;
    RunStatistics& statistics_;
    std::optional<ClipReader> clip_;
    /// Found only once an output turns out to exist.
    mutable std::once_flag has_real_inputs_;
    mutable std::set<std::string> real_inputs_;
    /// Whether the outputs go into a folder that had no entry at the start.
    bool has_empty_folder_ = false;
    /// By input file.
    std::vector<std::string> outputs_;
    /// The inputs that want the same output as another, with that other.
    std::map<std::size_t, std::size_t> rivals_;

    std::mutex mutex_;
    std::uint64_t frames_seen_ = 0;
    std::uint64_t turns_ = 0;
    bool ended_ = false;
};

}  // namespace pelwave::detail::files
