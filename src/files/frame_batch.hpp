#pragma once

#include <deque>

#include "files/output_writer.hpp"
#include "files/worker.hpp"

namespace pelwave::detail::files {

/// A frame on its way through the codec, and the sink of the codec's output. That goes straight into the frame's own
/// file where it can, and else into the result, to be written in its turn.
class PendingFrame final : public Sink {
public:
    PendingFrame(OutputWriter& writer, WorkItem work) : item(std::move(work)), writer_(writer) {}

    /// Calls the result's `begin`, and keeps its error.
    void begin();

    /// Gives the result's request its output.
    void connect(Worker& worker);
    void write(ByteSpan bytes) override;

    /// These take what the codec made of the request.
    void take(const DecodeResult& decoded);
    void take(const EncodeResult& encoded);
    void take(const RequestResult& transcoded);

    /// Throws the codec's error, or an OutputError.
    void throw_if_failed() const {
        if (error_) std::rethrow_exception(error_);
    }

    /// Writes or commits whatever is left, and returns the names of the files that the frame began.
    std::vector<std::string> finish(Worker& worker);

    const WorkItem item;
    /// Nothing if the frame has failed already.
    std::optional<FrameResult> result;

private:
    void commit();

    OutputWriter& writer_;
    std::exception_ptr error_;
    bool goes_to_file_ = false;
    bool has_spare_ = false;
    std::optional<std::uint64_t> expected_bytes_;
    std::uint64_t written_bytes_ = 0;
    std::optional<FrameFiles> files_;
    std::optional<TextSink> held_;
    std::unique_ptr<Sink> formatter_;
    Sink* target_ = nullptr;
    std::vector<std::string> committed_;
};

/// Runs the frames' requests as one batch, which the device's scheduler may join with those of other workers.
void run_frames(std::deque<PendingFrame>& frames, Worker& worker);

}  // namespace pelwave::detail::files
