#pragma once

#include <map>
#include <mutex>
#include <set>

#include "clip.hpp"
#include "destination.hpp"
#include "tally.hpp"

namespace pelwave::cli {

/// A frame to convert.
struct Job {
    /// Counts the jobs from 0.
    std::uint64_t turn = 0;
    /// For messages.
    std::string name;
    std::string output;
    /// If there is none, `name` is a file that has yet to be opened.
    std::optional<Frame> frame;
};

/// Hands out the frames of IN in order, to any thread. What it skips or refuses goes into the tally.
class Feed {
public:
    /// Throws if IN and OUT do not suit each other, or if a single input is bad from its start.
    Feed(Inputs inputs, const Reading& reading, const Destination& destination, const SequenceOptions& options,
         Tally& tally);

    [[nodiscard]] const Inputs& inputs() const { return inputs_; }
    [[nodiscard]] bool is_sequence() const { return !clip_ || clip_->has_several(); }
    [[nodiscard]] std::optional<std::uint64_t> expected_frames() const;

    std::optional<Job> next(const Room& room);

    /// The job's frame. Opens its file if need be, and may run beside `next`.
    [[nodiscard]] Frame frame_of(const Job& job, const Room& room) const;

    /// The file that would follow the last frame, if an earlier and longer run left one.
    [[nodiscard]] std::optional<std::string> stale_output() const;

private:
    std::optional<Job> next_file();
    std::optional<Job> next_of_clip(Clip& clip, const Room& room);
    [[nodiscard]] std::string output_of(const InputFile& file) const;
    [[nodiscard]] bool replaces_input(const std::string& output) const;
    bool is_wanted(const std::string& output);

    Inputs inputs_;
    const Reading& reading_;
    const Destination& destination_;
    const SequenceOptions& options_;
    Tally& tally_;
    std::optional<Clip> clip_;
    std::set<std::filesystem::path> real_inputs_;
    /// By output, for a folder: the inputs that want it.
    std::multimap<std::string, std::string> claims_;

    std::mutex mutex_;
    std::uint64_t frames_seen_ = 0;
    std::uint64_t turns_ = 0;
    bool ended_ = false;
};

}  // namespace pelwave::cli
