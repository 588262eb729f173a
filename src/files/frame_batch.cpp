#include "files/frame_batch.hpp"

namespace pelwave::detail::files {

namespace {

/// A worker holds few frames of this size at once, and so few open files.
constexpr std::uint64_t least_large_bytes = 2 << 20;

template <typename Request, typename Coder>
void run_requests(std::deque<PendingFrame>& frames, Worker& worker, Coder DeviceContext::*coder) {
    std::vector<Request> requests;
    std::vector<PendingFrame*> owners;
    for (PendingFrame& frame : frames) {
        if (!frame.result || !std::holds_alternative<Request>(frame.result->request)) continue;
        frame.connect(worker);
        requests.push_back(std::move(std::get<Request>(frame.result->request)));
        owners.push_back(&frame);
    }
    if (requests.empty()) return;
    const auto results = (worker.context().*coder).run_batch(requests, {worker.stop()});
    for (std::size_t index = 0; index < results.size(); ++index) owners[index]->take(results[index]);
}

}  // namespace

void PendingFrame::connect(Worker& worker) {
    const bool is_large = result->work_bytes >= least_large_bytes;
    // A file of unknown length stays open until its batch ends.
    goes_to_file_ = !writer_.joins_frames() && (is_large || std::holds_alternative<DecodeRequest>(result->request));
    const bool waits_pinned = !goes_to_file_ && is_large && !result->formatter;
    has_spare_ = !goes_to_file_ && !is_large;
    if (std::string& head = result->files[0].head; has_spare_) head = std::move(worker.take_spare().append(head));
    if (auto* decoding = std::get_if<DecodeRequest>(&result->request)) {
        auto& frame = std::get<StoredOutput>(decoding->target);
        expected_bytes_ = frame.layout.bytes();
        if (waits_pinned) result->memory = worker.context().device.allocate_pinned(frame.layout.bytes());
        result->files[0].body = frame.memory = result->memory.bytes();
        frame.sink = waits_pinned ? nullptr : this;
    }
    if (auto* encoding = std::get_if<EncodeRequest>(&result->request)) encoding->sink = waits_pinned ? nullptr : this;
    if (auto* transcoding = std::get_if<TranscodeRequest>(&result->request)) transcoding->sink = this;
}

void PendingFrame::write(ByteSpan bytes) {
    if (target_ == nullptr) {
        target_ = goes_to_file_ ? static_cast<Sink*>(&files_.emplace(writer_, item, *result, true).sinks().front())
                                : &held_.emplace(result->files[0].head);
        if (result->formatter) target_ = (formatter_ = result->formatter(*target_)).get();
    }
    target_->write(bytes);
    written_bytes_ += bytes.size();
    if (goes_to_file_ && written_bytes_ == expected_bytes_) commit();
}

void PendingFrame::commit() {
    committed_ = files_->commit();
    formatter_.reset();
    files_.reset();
}

void PendingFrame::take(const DecodeResult& decoded) {
    error_ = decoded.thrown;
    append(result->input_warnings, decoded.warnings);
}

void PendingFrame::take(const EncodeResult& encoded) {
    error_ = encoded.thrown;
    add_report(*result, encoded.codestream.report);
    result->memory = encoded.codestream;
    result->files[0].body = result->memory.bytes();
}

void PendingFrame::take(const RequestResult& transcoded) {
    error_ = transcoded.thrown;
    append(result->input_warnings, transcoded.warnings);
    result->coded_bytes = written_bytes_;
}

std::vector<std::string> PendingFrame::finish(Worker& worker) {
    if (files_) commit();
    if (!goes_to_file_) committed_ = writer_.write(item, *result);
    if (has_spare_) worker.give_spare(std::move(result->files[0].head));
    return committed_;
}

void PendingFrame::begin() {
    try {
        if (result && result->begin) result->begin();
    } catch (...) {
        error_ = std::current_exception();
    }
}

void run_frames(std::deque<PendingFrame>& frames, Worker& worker) {
    for (PendingFrame& frame : frames) frame.begin();
    run_requests<DecodeRequest>(frames, worker, &DeviceContext::decoder);
    run_requests<EncodeRequest>(frames, worker, &DeviceContext::encoder);
    run_requests<TranscodeRequest>(frames, worker, &DeviceContext::transcoder);
}

}  // namespace pelwave::detail::files
