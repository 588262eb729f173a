#include "files/output_writer.hpp"

#include <fmt/core.h>

#include "files/messages.hpp"
#include "support/fail.hpp"

namespace pelwave::detail::files {

namespace fs = std::filesystem;

namespace {

void put(Sink& sink, const std::string& clip_header, const FrameResult::File& file) {
    for (const ByteSpan part : {as_byte_span(clip_header), as_byte_span(file.head), file.body}) sink.write(part);
}

template <typename Work>
void about_output(const std::string& name, Work&& work) {
    try {
        work();
    } catch (const Error& error) {
        throw OutputError(error.kind(), name + ": " + error.what(), error.cause());
    }
}

void run_stream(const WorkItem& item, FrameResult& result, std::list<NamedSink>& sinks) {
    std::vector<Sink*> targets;
    for (NamedSink& sink : sinks) targets.push_back(&sink);
    try {
        if (result.stream) result.stream(result, targets);
    } catch (const OutputError&) {
        throw;
    } catch (const Error& error) {
        throw prefixed(item.name, error);
    }
}

}  // namespace

void NamedSink::throw_if_closed() const {
    if (closed_) throw OutputError(ErrorKind::cancelled, name_ + ": cancelled");
}

void NamedSink::write(ByteSpan bytes) {
    throw_if_closed();
    about_output(name_, [&] { sink_.write(bytes); });
}

void NamedSink::overwrite(std::uint64_t offset, ByteSpan bytes) {
    throw_if_closed();
    about_output(name_, [&] { sink_.overwrite(offset, bytes); });
}

TemporaryFileGuard::TemporaryFileGuard(OutputWriter& writer) : writer_(writer) {
    const std::lock_guard lock(writer.guards_mutex_);
    if (writer.closed_) throw OutputError(ErrorKind::cancelled, "the run was cancelled");
    ++writer.guards_;
}

TemporaryFileGuard::~TemporaryFileGuard() {
    const std::lock_guard lock(writer_.guards_mutex_);
    if (--writer_.guards_ == 0) writer_.guard_ended_.notify_all();
}

FrameFiles::FrameFiles(OutputWriter& writer, const WorkItem& item, FrameResult& result, bool stay_open)
    : guard_(writer) {
    if (writer.destination_.kind() != Destination::Kind::file)
        about_output(item.output, [&] { writer.make_folder(fs::path(item.output).parent_path()); });
    for (const FrameResult::File& file : result.files) {
        const std::string& name = names_.emplace_back(writer.destination_.component_name(item.output, names_.size()));
        about_output(name, [&] {
            put(files_.emplace_back(name, item.is_output_new && names_.size() == 1), result.clip_header, file);
            if (!stay_open) files_.back().close();
        });
        append(result.output_warnings, files_.back().warnings());
        sinks_.emplace_back(files_.back(), name, writer.closed_);
    }
}

std::vector<std::string> FrameFiles::commit() {
    auto name = names_.begin();
    for (FileSink& file : files_) about_output(*name++, [&] { file.close(); });
    // The first comes last, since a resumed run takes it for the whole frame.
    for (auto file = files_.rbegin(); file != files_.rend(); ++file) about_output(*--name, [&] { file->commit(); });
    return names_;
}

void OutputWriter::make_folder(const fs::path& folder) {
    const std::lock_guard lock(folder_mutex_);
    if (folder.native() == last_folder_) return;
    std::error_code problem;
    if (!folder.empty()) fs::create_directories(folder, problem);
    if (problem) fail_for_file("make its folder", problem);
    last_folder_ = folder.native();
}

std::vector<std::string> OutputWriter::write(const WorkItem& item, FrameResult& result) {
    if (destination_.joins_frames()) return join(item, result);
    FrameFiles files(*this, item, result, result.stream != nullptr);
    run_stream(item, result, files.sinks());
    return files.commit();
}

std::vector<std::string> OutputWriter::join(const WorkItem& item, FrameResult& result) {
    wait_for_turn(item);
    const bool is_first = first_picture_.empty();
    if (is_first) first_picture_ = result.picture;
    if (destination_.is_video() && result.picture != first_picture_) {
        throw Error(ErrorKind::unsupported, fmt::format("{}: the picture is {}, but the clip's frames are {}",
                                                        item.name, result.picture, first_picture_));
    }
    const bool is_pipe = destination_.kind() == Destination::Kind::pipe;
    // A pipe leaves nothing behind, and its reader may never read on.
    std::optional<TemporaryFileGuard> guard;
    if (closed_) return {};
    if (!is_pipe) guard.emplace(*this);
    const std::string name = is_pipe ? "standard output" : item.output;
    try {
        if (is_first && is_pipe) pipe_.emplace(stop_);
        if (is_first && !is_pipe)
            about(name, [&] { append(result.output_warnings, clip_file_.emplace(item.output).warnings()); });
        if (is_first)
            joined_.emplace_back(is_pipe ? static_cast<Sink&>(pipe_.value()) : clip_file_.value(), name, closed_);
        if (destination_.is_track()) {
            add_to_track(item, result);
        } else {
            put(joined_.back(), is_first ? result.clip_header : "", result.files.at(0));
            run_stream(item, result, joined_);
        }
    } catch (const Error& error) {
        // Nothing can follow a part of a frame.
        closed_ = true;
        throw Error(ErrorKind::file, error.what(), error.cause());
    }
    return is_first ? std::vector{item.output} : std::vector<std::string>();
}

void OutputWriter::add_to_track(const WorkItem& item, FrameResult& result) {
    // A frame's length comes before it.
    auto& [head, body] = result.files.at(0);
    TextSink held(head);
    std::list<NamedSink> sink;
    sink.emplace_back(held, item.output, closed_);
    run_stream(item, result, sink);

    if (!track_) track_.emplace(joined_.back(), result.track_tags);
    try {
        for (const std::string& warning : track_->add(body.empty() ? as_byte_span(head) : body))
            append_once(result.output_warnings, warning);
    } catch (const OutputError&) {
        throw;
    } catch (const Error& error) {
        throw prefixed(item.name, error);
    }
}

void OutputWriter::wait_for_turn(const WorkItem& item) {
    std::unique_lock lock(turn_mutex_);
    turn_ended_.wait(lock, [&] { return turn_ == item.turn; });
}

void OutputWriter::end_turn(const WorkItem& item) {
    if (!destination_.joins_frames()) return;
    wait_for_turn(item);
    const std::lock_guard lock(turn_mutex_);
    ++turn_;
    turn_ended_.notify_all();
}

void OutputWriter::finish(std::uint64_t failed_frames) {
    if (track_) track_->finish();
    if (!clip_file_) return;
    about(destination_.name(), [&] {
        if (std::error_code ignored; failed_frames > 0 && fs::exists(destination_.name(), ignored)) {
            throw Error(ErrorKind::file, "the earlier file is kept, since the new one would lack frames");
        }
        clip_file_->commit();
    });
}

void OutputWriter::abandon() {
    closed_ = true;
    std::unique_lock lock(guards_mutex_);
    guard_ended_.wait(lock, [&] { return guards_ == 0; });
    clip_file_.reset();
}

}  // namespace pelwave::detail::files
