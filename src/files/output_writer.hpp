#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>

#include <pelwave/mxf.hpp>
#include "files/frame_result.hpp"
#include "files/frame_source.hpp"

namespace pelwave::detail::files {

class OutputError : public Error {
    using Error::Error;
};

/// Tells its own errors from those of the work that writes to it, and ends that work when the run is cancelled.
class NamedSink final : public Sink {
public:
    NamedSink(Sink& sink, std::string name, const std::atomic<bool>& closed)
        : sink_(sink), name_(std::move(name)), closed_(closed) {}

    void write(ByteSpan bytes) override;
    [[nodiscard]] bool can_overwrite() const override { return sink_.can_overwrite(); }
    void overwrite(std::uint64_t offset, ByteSpan bytes) override;

private:
    void throw_if_closed() const;

    Sink& sink_;
    std::string name_;
    const std::atomic<bool>& closed_;
};

class OutputWriter;

/// While one exists there may be a temporary file, which a cancelled run waits to see removed. Any thread may end it.
class TemporaryFileGuard {
public:
    /// Throws if the run has been cancelled.
    explicit TemporaryFileGuard(OutputWriter& writer);
    TemporaryFileGuard(const TemporaryFileGuard&) = delete;
    TemporaryFileGuard& operator=(const TemporaryFileGuard&) = delete;
    ~TemporaryFileGuard();

private:
    OutputWriter& writer_;
};

/// The files of one frame, under temporary names. Every failure is an OutputError.
class FrameFiles {
public:
    /// Makes them, with what the result has of them so far. They stay open if more is to come.
    FrameFiles(OutputWriter& writer, const WorkItem& item, FrameResult& result, bool stay_open);

    std::list<NamedSink>& sinks() { return sinks_; }

    /// Puts them in place once all are whole, and returns their names.
    std::vector<std::string> commit();

private:
    TemporaryFileGuard guard_;
    std::vector<std::string> names_;
    std::list<FileSink> files_;
    std::list<NamedSink> sinks_;
};

/// Writes the results of any thread: side by side as files of their own, or in turn into one file or pipe.
class OutputWriter {
public:
    /// `stop` ends a wait for a pipe's reader.
    OutputWriter(const Destination& destination, std::stop_token stop)
        : destination_(destination), stop_(std::move(stop)) {}

    [[nodiscard]] bool joins_frames() const { return destination_.joins_frames(); }

    /// Returns the names of the files that it began. An error of the kind `file` is the output's fault.
    std::vector<std::string> write(const WorkItem& item, FrameResult& result);

    /// Every item must end with this, written or not.
    void end_turn(const WorkItem& item);

    /// Puts a file of joined frames in place. One that lacks frames does not replace an earlier file.
    void finish(std::uint64_t failed_frames);

    /// Lets the files that are being written become whole, removes any other, and begins no more.
    void abandon();

private:
    friend TemporaryFileGuard;
    friend FrameFiles;

    std::vector<std::string> join(const WorkItem& item, FrameResult& result);
    void add_to_track(const WorkItem& item, FrameResult& result);
    void make_folder(const std::filesystem::path& folder);
    void wait_for_turn(const WorkItem& item);

    const Destination& destination_;
    std::stop_token stop_;
    std::mutex folder_mutex_;
    std::string last_folder_;
    std::mutex guards_mutex_;
    std::condition_variable guard_ended_;
    std::size_t guards_ = 0;
    std::atomic<bool> closed_ = false;

    std::mutex turn_mutex_;
    std::condition_variable turn_ended_;
    std::uint64_t turn_ = 0;
    std::optional<FileSink> clip_file_;
    std::optional<StandardOutput> pipe_;
    /// One of those two, from the first frame on.
    std::list<NamedSink> joined_;
    std::optional<MxfWriter> track_;
    std::string first_picture_;
};

}  // namespace pelwave::detail::files
