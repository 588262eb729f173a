#include "files/frame_source.hpp"

#include <fmt/core.h>

#include <pelwave/parallel.hpp>

#include "files/messages.hpp"

namespace pelwave::detail::files {

namespace fs = std::filesystem;

namespace {

/// Outputs get their names only once they are whole, but a power cut can leave one empty.
bool is_written(const Destination& destination, const std::string& output) {
    std::error_code problem;
    return fs::file_size(destination.component_name(output, 0), problem) > 0 && !problem;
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

FrameSource::FrameSource(InputList inputs, const InputFormats& formats, Destination& destination,
                         const FileOptions& options, RunStatistics& statistics, const std::stop_token& stop)
    : inputs_(std::move(inputs)),
      formats_(formats),
      destination_(destination),
      options_(options),
      statistics_(statistics) {
    const bool is_listed = destination.kind() == Destination::Kind::listed;
    if (is_listed && options.start_number) throw UsageError("start_number does not apply to a list of pairs");
    if (range_.first > range_.last) throw UsageError("a range of frames cannot end before it starts");
    if (inputs_.kind != InputList::Kind::single) {
        keep_files_in_range();
        find_rivals();
    }
    if (destination.kind() == Destination::Kind::folder) has_empty_folder_ = has_no_entry(destination.name());
    if (destination.kind() == Destination::Kind::numbered)
        has_empty_folder_ = has_no_entry(fs::path(destination.name()).parent_path());
    if (!is_listed && replaces_input(destination.name()))
        throw UsageError(destination.name() + ": the output would replace the input");
    if (options.skip_existing && destination.kind() == Destination::Kind::pipe) {
        throw UsageError("the option skip_existing needs files as its output, not a pipe");
    }
    expected_frames_ = inputs_.files.size();
    if (inputs_.kind == InputList::Kind::single) {
        about(shown_name(inputs_.name), [&] { open_single_input(stop); });
    }
    if (!is_sequence_) destination.prefer_plain_name();
    if (destination.kind() == Destination::Kind::file && is_sequence()) {
        throw UsageError(shown_name(inputs_.name) + ": " + several_frames_advice(destination.name()));
    }
    for (const std::string& warning : inputs_.warnings) statistics_.warn(inputs_.name, warning);
}

void FrameSource::keep_files_in_range() {
    const std::uint64_t first = inputs_.files.front().number, last = inputs_.files.back().number;
    std::erase_if(inputs_.files,
                  [&](const InputFile& file) { return file.number < range_.first || file.number > range_.last; });
    if (inputs_.files.empty())
        throw UsageError(
            fmt::format("{}: no file lies in the range; their numbers are {} to {}", inputs_.name, first, last));
    is_sequence_ = range_.first != range_.last;
    // The clips among the files are taken whole.
    range_ = {};
}

void FrameSource::open_single_input(const std::stop_token& stop) {
    ClipReader& clip = clips_.emplace_back(OpenClip{next_file_++, ClipReader(inputs_.name, formats_, stop)}).reader;
    if (!clip.seek(range_.first)) {
        throw Error(ErrorKind::argument, fmt::format("there is no frame {}: it has {}, counted from 0", range_.first,
                                                     clip.expected_frames().value_or(clip.index())));
    }
    is_sequence_ = clip.has_several() && range_.first != range_.last;
    if (!is_sequence_) return;
    expected_frames_ = clip.expected_frames();
    if (expected_frames_ > range_.first)
        expected_frames_ = std::min(*expected_frames_ - 1, range_.last) + 1 - range_.first;
}

void FrameSource::find_rivals() {
    const Destination::Kind kind = destination_.kind();
    for (const InputFile& file : inputs_.files) {
        const std::size_t index = outputs_.size();
        const std::string& output = outputs_.emplace_back(output_of(file));
        if (kind != Destination::Kind::listed && kind != Destination::Kind::folder) continue;
        const std::size_t first =
            claims_.try_emplace(kind == Destination::Kind::listed ? claim_key(output) : output, index).first->second;
        if (inputs_.files[first].path == file.path) continue;
        rivals_.emplace(first, index);
        rivals_.emplace(index, first);
    }
}

std::optional<WorkItem> FrameSource::next(const BufferProvider& buffer) {
    for (std::unique_lock lock(mutex_); !clips_.empty() || next_file_ < inputs_.files.size();) {
        if (!clips_.empty()) {
            if (std::optional<WorkItem> item = next_of_clip(buffer)) return item;
            continue;
        }
        const std::size_t file = next_file_++;
        // Joined frames need turns without gaps, and so each file's count of them.
        if (destination_.joins_frames()) {
            begin_clip(file);
            continue;
        }
        // Separate files are looked at side by side.
        lock.unlock();
        const std::string& path = inputs_.files[file].path;
        WorkItem item{{file}, 0, path, path, outputs_[file], std::nullopt};
        if (has_no_rival(file) && is_wanted(item)) return item;
        lock.lock();
    }
    return std::nullopt;
}

ClipReader FrameSource::open_listed(std::size_t file) const {
    const std::string& path = inputs_.files[file].path;
    // Nobody may ever write to a pipe that lies in a folder.
    if (std::error_code ignored; fs::is_fifo(path, ignored)) throw Error(ErrorKind::file, "is not a regular file");
    return {path, formats_};
}

void FrameSource::begin_clip(std::size_t file) {
    try {
        clips_.push_back({file, open_listed(file)});
    } catch (const Error& error) {
        const std::string& path = inputs_.files[file].path;
        statistics_.fail({path, outputs_[file], prefixed(path, error)});
    }
}

std::optional<ClipFrame> FrameSource::open(const WorkItem& item, const BufferProvider& buffer) {
    ClipReader clip = open_listed(item.index.file);
    if (!clip.has_several()) {
        ClipFrame frame = clip.take(buffer);
        warn_of_track(item.name, frame);
        // A track may break off after its first frame.
        if (frame.track) clip.advance();
        return frame;
    }
    if (destination_.kind() != Destination::Kind::folder) {
        const std::string advice =
            several_frames_advice(fs::path(item.input).stem().string() + destination_.extension());
        throw Error(ErrorKind::unsupported, "this clip needs a run of its own, or a folder as the output: " + advice);
    }
    const std::lock_guard lock(mutex_);
    clips_.push_back({item.index.file, std::move(clip)});
    return std::nullopt;
}

void FrameSource::warn_of_track(const std::string& name, const ClipFrame& frame) const {
    if (!frame.track) return;
    const TrackHeader& header = frame.track->header();
    for (const std::string& warning : header.warnings) statistics_.warn(name, warning);
    if (header.break_off && formats_.reading.partial) statistics_.warn(name, header.break_off->what());
}

bool FrameSource::has_no_rival(std::size_t file) const {
    const auto rival = rivals_.find(file);
    if (rival != rivals_.end()) refuse_rival(inputs_.files[file].path, outputs_[file], rival->second);
    return rival == rivals_.end();
}

void FrameSource::refuse_rival(const std::string& input, const std::string& output, std::size_t rival) const {
    const std::string message =
        fmt::format("{}: left out, since {} would become {} too", input, inputs_.files[rival].path, output);
    statistics_.fail({input, output, {ErrorKind::argument, message}});
}

std::optional<WorkItem> FrameSource::next_of_clip(const BufferProvider& buffer) {
    auto& [file, clip, frames_seen] = clips_.front();
    const std::string& path = inputs_.files[file].path;
    const std::string name = shown_name(path);
    try {
        if (frames_seen == 0 || (clip.index() < range_.last && clip.advance())) {
            const std::uint64_t frame = frames_seen++;
            clip_frames_ = frames_seen;
            WorkItem item{
                {file, frame},
                turns_,
                path,
                clip.has_several() ? fmt::format("{}, frame {}", name, clip.index()) : name,
                destination_.name_for(inputs_.files[file], options_.start_number.value_or(range_.first) + frame,
                                      clip.has_several()),
                std::nullopt};
            const auto rival = claims_.find(item.output);
            if (rival != claims_.end()) refuse_rival(item.name, item.output, rival->second);
            if (rival != claims_.end() || !is_wanted(item)) {
                clip.skip();
                return std::nullopt;
            }
            item.frame = clip.take(buffer);
            if (frame == 0) warn_of_track(name, *item.frame);
            ++turns_;
            return item;
        }
    } catch (const Error& error) {
        // After a fault there is no telling where the next frame starts.
        if (ends_run(error)) {
            clips_.clear();
            throw;
        }
        statistics_.fail({path, "", prefixed(name, error)});
    }
    clips_.pop_front();
    return std::nullopt;
}

std::optional<std::string> FrameSource::stale_output() const {
    const bool is_clip = inputs_.kind == InputList::Kind::single;
    if (!is_sequence() || options_.frame_range || (destination_.kind() != Destination::Kind::numbered && !is_clip))
        return std::nullopt;
    const std::string next =
        is_clip ? destination_.name_for(inputs_.files[0], options_.start_number.value_or(0) + clip_frames_, true)
                : output_of({"", inputs_.files.back().number + 1});
    return !destination_.joins_frames() && is_written(destination_, next) ? std::optional(next) : std::nullopt;
}

std::string FrameSource::output_of(const InputFile& file) const {
    const std::uint64_t first = inputs_.files.front().number;
    return destination_.name_for(file, file.number - first + options_.start_number.value_or(first), false);
}

bool FrameSource::replaces_input(const std::string& output) const {
    std::error_code problem;
    const fs::path name = destination_.component_name(output, 0);
    if (output == "-" || destination_.may_replace_input() || !fs::is_regular_file(name, problem)) return false;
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
        has_empty_folder_ ||
        fs::symlink_status(destination_.component_name(output, 0), ignored).type() == fs::file_type::not_found;
    if (item.is_output_new) return true;
    if (replaces_input(output)) {
        statistics_.fail({input, output, {ErrorKind::argument, output + ": the output would replace an input"}});
        return false;
    }
    if (!options_.skip_existing || !is_written(destination_, output)) return true;
    statistics_.skip();
    return false;
}

}  // namespace pelwave::detail::files
