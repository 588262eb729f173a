#include "writer.hpp"

#include <list>

#include <fmt/core.h>

namespace pelwave::cli {

namespace fs = std::filesystem;

namespace {

void put(Sink& sink, const std::string& clip_header, const Product::File& file) {
    for (const ByteSpan part : {as_byte_span(clip_header), as_byte_span(file.head), file.body}) sink.write(part);
}

class OutputError : public Error {
    using Error::Error;
};

/// Tells its own errors from those of the work that writes to it, and ends that work when the command is interrupted.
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
        if (closed_) throw OutputError(ErrorKind::file, name_ + ": interrupted");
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

void run_stream(const Job& job, Product& product, std::list<NamedSink>& sinks) {
    std::vector<Sink*> targets;
    for (NamedSink& sink : sinks) targets.push_back(&sink);
    try {
        if (product.stream) product.stream(product, targets);
    } catch (const OutputError&) {
        throw;
    } catch (const Error& error) {
        throw Error(error.kind(), job.name + ": " + error.what());
    }
}

}  // namespace

std::vector<std::string> Writer::write(const Job& job, Product& product) {
    return destination_.joins_frames() ? append(job, product) : write_files(job, product);
}

std::vector<std::string> Writer::write_files(const Job& job, Product& product) {
    // Checked on both sides, so that `abandon` gets its lock among busy threads.
    if (closed_) return {};
    const std::shared_lock lock(files_in_use_);
    if (closed_) return {};
    // If this fails, so does making the file, with the reason.
    if (std::error_code ignored; destination_.kind() != Destination::Kind::file) {
        fs::create_directories(fs::path(job.output).parent_path(), ignored);
    }
    // No file is put in place until all are whole.
    std::vector<std::string> names;
    std::list<FileSink> sinks;
    std::list<NamedSink> streamed;
    for (const Product::File& file : product.files) {
        names.push_back(component_name(job.output, names.size()));
        about(names.back(), [&] {
            put(sinks.emplace_back(names.back()), product.clip_header, file);
            if (!product.stream) sinks.back().close();
        });
        streamed.emplace_back(sinks.back(), names.back(), closed_);
    }
    run_stream(job, product, streamed);
    auto name = names.begin();
    for (FileSink& sink : sinks) about(*name++, [&] { sink.close(); });
    name = names.begin();
    for (FileSink& sink : sinks) about(*name++, [&] { sink.commit(); });
    return names;
}

std::vector<std::string> Writer::append(const Job& job, Product& product) {
    wait_for_turn(job);
    const bool is_first = first_picture_.empty();
    if (is_first) first_picture_ = product.picture;
    if (destination_.is_video() && product.picture != first_picture_) {
        throw Error(ErrorKind::unsupported, fmt::format("{}: the picture is {}, but the clip's frames are {}", job.name,
                                                        product.picture, first_picture_));
    }
    const bool is_pipe = destination_.kind() == Destination::Kind::pipe;
    // A pipe leaves nothing behind, and its reader may never read on.
    const auto lock = is_pipe ? std::shared_lock<std::shared_mutex>() : std::shared_lock(files_in_use_);
    if (closed_) return {};
    const std::string name = is_pipe ? "standard output" : job.output;
    try {
        if (is_first && is_pipe) pipe_.emplace();
        if (is_first && !is_pipe) about(name, [&] { clip_file_.emplace(job.output); });
        std::list<NamedSink> sink;
        sink.emplace_back(is_pipe ? static_cast<Sink&>(pipe_.value()) : clip_file_.value(), name, closed_);
        put(sink.back(), is_first ? product.clip_header : "", product.files.at(0));
        run_stream(job, product, sink);
    } catch (const Error& error) {
        // Nothing can follow a part of a frame.
        closed_ = true;
        throw Error(ErrorKind::file, error.what());
    }
    return is_first ? std::vector{job.output} : std::vector<std::string>();
}

void Writer::wait_for_turn(const Job& job) {
    std::unique_lock lock(turn_mutex_);
    turn_ended_.wait(lock, [&] { return turn_ == job.turn; });
}

void Writer::end_turn(const Job& job) {
    if (!destination_.joins_frames()) return;
    wait_for_turn(job);
    const std::lock_guard lock(turn_mutex_);
    ++turn_;
    turn_ended_.notify_all();
}

void Writer::finish(std::uint64_t failed_frames) {
    if (!clip_file_) return;
    about(destination_.name(), [&] {
        if (std::error_code ignored; failed_frames > 0 && fs::exists(destination_.name(), ignored)) {
            throw Error(ErrorKind::file, "the earlier file is kept, since the new one would lack frames");
        }
        clip_file_->commit();
    });
}

void Writer::abandon() {
    closed_ = true;
    const std::lock_guard lock(files_in_use_);
    clip_file_.reset();
}

}  // namespace pelwave::cli
