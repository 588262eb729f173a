#include "files/frame_source.hpp"

#include <unordered_map>

#include <fmt/core.h>

#include <pelwave/parallel.hpp>

#include "files/messages.hpp"

namespace pelwave::detail::files {

namespace fs = std::filesystem;

namespace {

/// Outputs get their names only once they are whole, but a power cut can leave one empty.
bool is_written(const std::string& output) {
    std::error_code problem;
    return fs::file_size(component_name(output, 0), problem) > 0 && !problem;
}

bool has_no_entry(const fs::path& folder) {
    std::error_code problem;
    const bool is_empty = fs::is_empty(folder.empty() ? "." : folder, problem);
    return problem ? problem == std::errc::no_such_file_or_directory : is_empty;
}

/// A list may spell one output in several ways.
std::string claim_key(const std::string& output) {
    std::error_code ignored;
    return fs::absolute(output, ignored).lexically_normal();
}

}  // namespace

FrameSource::FrameSource(InputList inputs, const InputFormats& formats, const Destination& destination,
                         const FileOptions& options, RunStatistics& statistics, const std::stop_token& stop)
    : inputs_(std::move(inputs)),
      formats_(formats),
      destination_(destination),
      options_(options),
      statistics_(statistics) {
    const bool is_listed = destination.kind() == Destination::Kind::listed;
    if (is_listed && options.start_number) throw UsageError("start_number does not apply to a list of pairs");
    if (inputs_.kind != InputList::Kind::single) find_rivals();
    if (destination.kind() == Destination::Kind::folder || destination.kind() == Destination::Kind::numbered)
        has_empty_folder_ = has_no_entry(fs::path(output_of(inputs_.files[0])).parent_path());
    if (!is_listed && replaces_input(destination.name()))
        throw UsageError(destination.name() + ": the output would replace the input");
    if (options.skip_existing && destination.kind() == Destination::Kind::pipe) {
        throw UsageError("the option skip_existing needs files as its output, not a pipe");
    }
    if (inputs_.kind == InputList::Kind::single)
        about(shown_name(inputs_.name), [&] { clip_.emplace(inputs_.name, formats, stop); });
    if (destination.kind() == Destination::Kind::file && is_sequence()) {
        throw UsageError(shown_name(inputs_.name) + ": " + several_frames_advice(destination.name()));
    }
    if (inputs_.missing() > 0) {
        statistics_.warn(inputs_.name, fmt::format("{} of the numbers from {} to {} have no file", inputs_.missing(),
                                                   inputs_.files.front().number, inputs_.files.back().number));
    }
}

std::optional<std::uint64_t> FrameSource::expected_frames() const {
    if (!is_sequence()) return 1;
    return clip_ ? clip_->expected_frames() : inputs_.files.size();
}

void FrameSource::find_rivals() {
    const Destination::Kind kind = destination_.kind();
    std::unordered_map<std::string, std::size_t> claims;
    for (const InputFile& file : inputs_.files) {
        const std::size_t index = outputs_.size();
        const std::string& output = outputs_.emplace_back(output_of(file));
        if (kind != Destination::Kind::listed && kind != Destination::Kind::folder) continue;
        const std::size_t first =
            claims.try_emplace(kind == Destination::Kind::listed ? claim_key(output) : output, index).first->second;
        if (inputs_.files[first].path == file.path) continue;
        rivals_.emplace(first, index);
        rivals_.emplace(index, first);
    }
}

std::optional<WorkItem> FrameSource::next(const BufferProvider& buffer) {
    for (std::unique_lock lock(mutex_); !ended_;) {
        if (clip_) {
            std::optional<WorkItem> item = next_of_clip(*clip_, buffer);
            if (!item) continue;
            item->turn = turns_++;
            return item;
        }
        const std::size_t file = frames_seen_++;
        ended_ = frames_seen_ == inputs_.files.size();
        // Separate files are looked at side by side. Joined frames need turns without gaps.
        const bool is_joined = destination_.joins_frames();
        if (!is_joined) lock.unlock();
        const std::string& path = inputs_.files[file].path;
        if (WorkItem item{file, path, path, outputs_[file], std::nullopt}; has_no_rival(file) && is_wanted(item)) {
            if (is_joined) item.turn = turns_++;
            return item;
        }
        if (!is_joined) lock.lock();
    }
    return std::nullopt;
}

bool FrameSource::has_no_rival(std::size_t file) const {
    const std::string& path = inputs_.files[file].path;
    const auto rival = rivals_.find(file);
    if (rival == rivals_.end()) return true;
    const std::string message = fmt::format("{}: left out, since {} would become {} too", path,
                                            inputs_.files[rival->second].path, outputs_[file]);
    statistics_.fail({path, outputs_[file], {ErrorKind::argument, message}});
    return false;
}

std::optional<WorkItem> FrameSource::next_of_clip(ClipReader& clip, const BufferProvider& buffer) {
    const std::string name = shown_name(inputs_.name);
    // After a fault there is no telling where the next frame starts.
    ended_ = true;
    try {
        if (frames_seen_ > 0 && !clip.advance()) return std::nullopt;
        const std::uint64_t number = options_.start_number.value_or(0) + frames_seen_++;
        WorkItem item{0, inputs_.name, clip.has_several() ? fmt::format("{}, frame {}", name, clip.index()) : name,
                      destination_.name_for(inputs_.name, number, clip.has_several()), std::nullopt};
        if (is_wanted(item)) {
            item.frame = clip.take(buffer);
        } else {
            clip.skip();
        }
        ended_ = false;
        return item.frame ? std::optional(item) : std::nullopt;
    } catch (const Error& error) {
        if (ends_run(error)) throw;
        statistics_.fail({inputs_.name, "", prefixed(name, error)});
        return std::nullopt;
    }
}

ClipFrame FrameSource::frame_of(const WorkItem& item, const BufferProvider& buffer) const {
    if (item.frame) return *item.frame;
    // Nobody may ever write to a pipe that lies in a folder.
    if (std::error_code ignored; fs::is_fifo(item.input, ignored))
        throw Error(ErrorKind::file, "is not a regular file");
    ClipReader clip(item.input, formats_);
    if (clip.has_several()) {
        const std::string advice =
            several_frames_advice(fs::path(item.input).stem().string() + destination_.extension());
        throw Error(ErrorKind::unsupported, "this clip needs a run of its own: " + advice);
    }
    return clip.take(buffer);
}

std::optional<std::string> FrameSource::stale_output() const {
    if (!is_sequence() || (destination_.kind() != Destination::Kind::numbered && !clip_)) return std::nullopt;
    const std::string next =
        clip_ ? destination_.name_for(inputs_.name, options_.start_number.value_or(0) + frames_seen_, true)
              : output_of({"", inputs_.files.back().number + 1});
    return !destination_.joins_frames() && is_written(next) ? std::optional(next) : std::nullopt;
}

std::string FrameSource::output_of(const InputFile& file) const {
    const std::uint64_t first = inputs_.files.front().number;
    return destination_.name_for(file.path, file.number - first + options_.start_number.value_or(first), false);
}

bool FrameSource::replaces_input(const std::string& output) const {
    std::error_code problem;
    const fs::path name = component_name(output, 0);
    if (output == "-" || !fs::is_regular_file(name, problem)) return false;
    std::call_once(has_real_inputs_, [&] {
        std::vector<std::string> real(inputs_.files.size());
        parallel_for(real.size(), [&](std::size_t file) {
            std::error_code ignored;
            real[file] = fs::canonical(inputs_.files[file].path, ignored);
        });
        real_inputs_.insert(real.begin(), real.end());
    });
    const fs::path real = fs::canonical(name, problem);
    return !problem && real_inputs_.contains(real);
}

bool FrameSource::is_wanted(WorkItem& item) {
    const std::string& input = item.input;
    const std::string& output = item.output;
    std::error_code ignored;
    item.is_output_new =
        has_empty_folder_ || fs::symlink_status(component_name(output, 0), ignored).type() == fs::file_type::not_found;
    if (item.is_output_new) return true;
    if (replaces_input(output)) {
        statistics_.fail({input, output, {ErrorKind::argument, output + ": the output would replace an input"}});
        return false;
    }
    if (!options_.skip_existing || !is_written(output)) return true;
    statistics_.skip();
    return false;
}

}  // namespace pelwave::detail::files
