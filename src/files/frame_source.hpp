#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <unordered_map>

#include "files/destination.hpp"
#include "files/run_statistics.hpp"

namespace pelwave::detail::files {

/// A frame to convert.
struct WorkItem {
    FrameIndex index;
    /// Where the frames are joined, this counts the items from 0.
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
    FrameSource(InputList inputs, const InputFormats& formats, Destination& destination, const FileOptions& options,
                RunStatistics& statistics, const std::stop_token& stop);

    [[nodiscard]] const InputList& inputs() const { return inputs_; }
    [[nodiscard]] bool is_sequence() const { return is_sequence_; }
    [[nodiscard]] std::optional<std::uint64_t> expected_frames() const { return expected_frames_; }

    std::optional<WorkItem> next(const BufferProvider& buffer);

    /// Opens the file of an item without a frame, and may run beside `next`. Gives nothing for a clip, whose frames
    /// come as items of their own.
    std::optional<ClipFrame> open(const WorkItem& item, const BufferProvider& buffer);

    /// The file that would follow the last frame, if an earlier and longer run left one.
    [[nodiscard]] std::optional<std::string> stale_output() const;

private:
    struct OpenClip {
        std::size_t file;
        ClipReader reader;
        std::uint64_t frames_seen = 0;
    };

    [[nodiscard]] ClipReader open_listed(std::size_t file) const;
    void begin_clip(std::size_t file);
    void keep_files_in_range();
    void open_single_input(const std::stop_token& stop);
    void warn_of_track(const std::string& name, const ClipFrame& frame) const;
    void find_rivals();
    [[nodiscard]] bool has_no_rival(std::size_t file) const;
    void refuse_rival(const std::string& input, const std::string& output, std::size_t rival) const;
    std::optional<WorkItem> next_of_clip(const BufferProvider& buffer);
    [[nodiscard]] std::string output_of(const InputFile& file) const;
    [[nodiscard]] bool replaces_input(const std::string& output) const;
    /// Also finds out whether its output is new.
    bool is_wanted(WorkItem& item);

    InputList inputs_;
    const InputFormats& formats_;
    const Destination& destination_;
    const FileOptions& options_;
    RunStatistics& statistics_;
    /// Of the frames of each clip.
    FrameRange range_ = options_.frame_range.value_or(FrameRange());
    bool is_sequence_ = true;
    std::optional<std::uint64_t> expected_frames_;
    /// Found only once an output turns out to exist.
    mutable std::once_flag has_real_inputs_;
    mutable std::set<std::string> real_inputs_;
    /// Whether the outputs go into a folder that had no entry at the start.
    bool has_empty_folder_ = false;
    /// By input file.
    std::vector<std::string> outputs_;
    /// The first input that wants each output.
    std::unordered_map<std::string, std::size_t> claims_;
    /// The inputs that want the same output as another, with that other.
    std::map<std::size_t, std::size_t> rivals_;

    std::mutex mutex_;
    /// Their frames come before the next file.
    std::deque<OpenClip> clips_;
    std::size_t next_file_ = 0;
    std::uint64_t clip_frames_ = 0;
    std::uint64_t turns_ = 0;
};

}  // namespace pelwave::detail::files
