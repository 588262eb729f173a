#include "files/output_writer.hpp"

#include <list>

#include <fmt/core.h>

#include "files/messages.hpp"

namespace pelwave::detail::files {

namespace fs = std::filesystem;

namespace {

void put(Sink& sink, const std::string& clip_header, const FrameResult::File& file) {
    for (const ByteSpan part : {as_byte_span(clip_header), as_byte_span(file.head), file.body}) sink.write(part);
}

class OutputError : public Error {
    using Error::Error;
};

/// Tells its own errors from those of the work that writes to it, and ends that work when the run is cancelled.
class NamedSink final : public Sink {
public:
    NamedSink(Sink& sink, std::string name, const std::atomic<bool>& closed)
        : sink_(sink), name_(std::move(name)), closed_(closed) {}

    void write(ByteSpan bytes) override {
        guard([&] { sink_.write(bytes); });
    }
    [[nodiscard]] bool can_overwrite() const override { return sink_.can_overwrite(); }
    void overwrite(std::uint64_t offset, ByteSpan bytes) override {
        guard([&] { sink_.overwrite(offset, bytes); });
    }

private:
    void guard(const std::function<void()>& work) const {
        if (closed_) throw OutputError(ErrorKind::cancelled, name_ + ": cancelled");
        try {
            work();
        } catch (const Error& error) {
            throw OutputError(error.kind(), name_ + ": " + error.what());
        }
    }

    Sink& sink_;
    std::string name_;
    const std::atomic<bool>& closed_;
};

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

std::vector<std::string> OutputWriter::write(const WorkItem& item, FrameResult& result) {
    return destination_.joins_frames() ? append(item, result) : write_files(item, result);
}

std::vector<std::string> OutputWriter::write_files(const WorkItem& item, FrameResult& result) {
    // Checked on both sides, so that `abandon` gets its lock among busy threads.
    if (closed_) return {};
    const std::shared_lock lock(files_in_use_);
    if (closed_) return {};
    // If this fails, so does making the file, with the reason.
    if (std::error_code ignored; destination_.kind() != Destination::Kind::file) {
        fs::create_directories(fs::path(item.output).parent_path(), ignored);
    }
    // No file is put in place until all are whole.
    std::vector<std::string> names;
    std::list<FileSink> sinks;
    std::list<NamedSink> streamed;
    for (const FrameResult::File& file : result.files) {
        names.push_back(component_name(item.output, names.size()));
        about(names.back(), [&] {
            put(sinks.emplace_back(names.back()), result.clip_header, file);
            if (!result.stream) sinks.back().close();
        });
        streamed.emplace_back(sinks.back(), names.back(), closed_);
    }
    run_stream(item, result, streamed);
    auto name = names.begin();
    for (FileSink& sink : sinks) about(*name++, [&] { sink.close(); });
    name = names.begin();
    for (FileSink& sink : sinks) about(*name++, [&] { sink.commit(); });
    return names;
}

std::vector<std::string> OutputWriter::append(const WorkItem& item, FrameResult& result) {
    wait_for_turn(item);
    const bool is_first = first_picture_.empty();
    if (is_first) first_picture_ = result.picture;
    if (destination_.is_video() && result.picture != first_picture_) {
        throw Error(ErrorKind::unsupported, fmt::format("{}: the picture is {}, but the clip's frames are {}",
                                                        item.name, result.picture, first_picture_));
    }
    const bool is_pipe = destination_.kind() == Destination::Kind::pipe;
    // A pipe leaves nothing behind, and its reader may never read on.
    const auto lock = is_pipe ? std::shared_lock<std::shared_mutex>() : std::shared_lock(files_in_use_);
    if (closed_) return {};
    const std::string name = is_pipe ? "standard output" : item.output;
    try {
        if (is_first && is_pipe) pipe_.emplace(stop_);
        if (is_first && !is_pipe) about(name, [&] { clip_file_.emplace(item.output); });
        std::list<NamedSink> sink;
        sink.emplace_back(is_pipe ? static_cast<Sink&>(pipe_.value()) : clip_file_.value(), name, closed_);
        put(sink.back(), is_first ? result.clip_header : "", result.files.at(0));
        run_stream(item, result, sink);
    } catch (const Error& error) {
        // Nothing can follow a part of a frame.
        closed_ = true;
        throw Error(ErrorKind::file, error.what());
    }
    return is_first ? std::vector{item.output} : std::vector<std::string>();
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
    const std::lock_guard lock(files_in_use_);
    clip_file_.reset();
}

}  // namespace pelwave::detail::files
