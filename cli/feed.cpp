#include "feed.hpp"

#include <fmt/core.h>

#include "common.hpp"

namespace pelwave::cli {

namespace fs = std::filesystem;

namespace {

/// Outputs get their names only once they are whole, but a power cut can leave one empty.
bool is_written(const std::string& output) {
    std::error_code problem;
    return fs::file_size(component_name(output, 0), problem) > 0 && !problem;
}

}  // namespace

Feed::Feed(Inputs inputs, const Reading& reading, const Destination& destination, const SequenceOptions& options,
           Tally& tally)
    : inputs_(std::move(inputs)), reading_(reading), destination_(destination), options_(options), tally_(tally) {
    for (const InputFile& file : inputs_.files) {
        std::error_code problem;
        if (fs::path real = fs::canonical(file.path, problem); !problem) real_inputs_.insert(std::move(real));
        if (destination.kind() == Destination::Kind::folder) claims_.emplace(output_of(file), file.path);
    }
    if (replaces_input(destination.name()))
        throw UsageError(destination.name() + ": the output would replace the input");
    if (options.skip_existing && destination.kind() == Destination::Kind::pipe) {
        throw UsageError("--skip-existing needs files as its output, not a pipe");
    }
    if (inputs_.kind == Inputs::Kind::single)
        about(shown_name(inputs_.name), [&] { clip_.emplace(inputs_.name, reading); });
    if (destination.kind() == Destination::Kind::file && is_sequence()) {
        throw UsageError(shown_name(inputs_.name) + ": " + several_frames_advice(destination.name()));
    }
    if (inputs_.missing() > 0) {
        warn(inputs_.name, fmt::format("{} of the numbers from {} to {} have no file", inputs_.missing(),
                                       inputs_.files.front().number, inputs_.files.back().number));
    }
}

std::optional<std::uint64_t> Feed::expected_frames() const {
    if (!is_sequence()) return 1;
    return clip_ ? clip_->expected_frames() : inputs_.files.size();
}

std::optional<Job> Feed::next(const Room& room) {
    const std::lock_guard lock(mutex_);
    while (!ended_) {
        if (std::optional<Job> job = clip_ ? next_of_clip(*clip_, room) : next_file()) {
            job->turn = turns_++;
            return job;
        }
    }
    return std::nullopt;
}

std::optional<Job> Feed::next_file() {
    const InputFile& file = inputs_.files[frames_seen_++];
    ended_ = frames_seen_ == inputs_.files.size();
    const std::string output = output_of(file);
    for (auto [claim, end] = claims_.equal_range(output); claim != end; ++claim) {
        if (claim->second == file.path) continue;
        tally_.fail(fmt::format("{}: left out, since {} would become {} too", file.path, claim->second, output));
        return std::nullopt;
    }
    return is_wanted(output) ? std::optional(Job{0, file.path, output, std::nullopt}) : std::nullopt;
}

std::optional<Job> Feed::next_of_clip(Clip& clip, const Room& room) {
    const std::string name = shown_name(inputs_.name);
    // After a fault there is no telling where the next frame starts.
    ended_ = true;
    try {
        if (frames_seen_ > 0 && !clip.advance()) return std::nullopt;
        const std::uint64_t number = options_.start_number.value_or(0) + frames_seen_++;
        Job job{0, clip.has_several() ? fmt::format("{}, frame {}", name, clip.index()) : name,
                destination_.name_for(inputs_.name, number, clip.has_several()), std::nullopt};
        if (is_wanted(job.output)) {
            job.frame = clip.take(room);
        } else {
            clip.skip();
        }
        ended_ = false;
        return job.frame ? std::optional(job) : std::nullopt;
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::device) throw;
        tally_.fail(name + ": " + error.what());
        return std::nullopt;
    }
}

Frame Feed::frame_of(const Job& job, const Room& room) const {
    if (job.frame) return *job.frame;
    // Nobody may ever write to a pipe that lies in a folder.
    if (std::error_code ignored; fs::is_fifo(job.name, ignored)) throw Error(ErrorKind::file, "is not a regular file");
    Clip clip(job.name, reading_);
    if (clip.has_several()) {
        const std::string advice = several_frames_advice(fs::path(job.name).stem().string() + destination_.extension());
        throw Error(ErrorKind::unsupported, "this clip needs a command of its own: " + advice);
    }
    return clip.take(room);
}

std::optional<std::string> Feed::stale_output() const {
    if (!is_sequence() || (destination_.kind() != Destination::Kind::numbered && !clip_)) return std::nullopt;
    const std::string next =
        clip_ ? destination_.name_for(inputs_.name, options_.start_number.value_or(0) + frames_seen_, true)
              : output_of({"", inputs_.files.back().number + 1});
    return !destination_.joins_frames() && is_written(next) ? std::optional(next) : std::nullopt;
}

std::string Feed::output_of(const InputFile& file) const {
    const std::uint64_t first = inputs_.files.front().number;
    return destination_.name_for(file.path, file.number - first + options_.start_number.value_or(first), false);
}

bool Feed::replaces_input(const std::string& output) const {
    std::error_code problem;
    const fs::path real = fs::canonical(component_name(output, 0), problem);
    return !problem && output != "-" && real_inputs_.contains(real);
}

bool Feed::is_wanted(const std::string& output) {
    if (replaces_input(output)) {
        tally_.fail(output + ": the output would replace an input");
        return false;
    }
    if (!options_.skip_existing || !is_written(output)) return true;
    tally_.skip();
    return false;
}

}  // namespace pelwave::cli
