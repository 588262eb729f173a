#pragma once

#include <exception>

#include <pelwave/stream.hpp>

namespace pelwave::detail {

struct VectorSink final : Sink {
    void write(ByteSpan more) override { bytes.insert(bytes.end(), more.begin(), more.end()); }

    std::vector<std::uint8_t> bytes;
};

/// Gathers small writes, and lets a writer seek as in a file.
class BufferedOutput {
public:
    /// If the writer `goes_back` and the sink cannot overwrite, all bytes wait for `flush()`.
    BufferedOutput(Sink& sink, bool goes_back) : sink_(sink), holds_all_(goes_back && !sink.can_overwrite()) {}

    [[nodiscard]] std::uint64_t position() const { return position_; }
    [[nodiscard]] std::uint64_t size() const { return flushed_ + tail_.size(); }

    /// A gap after the end is filled with zeros.
    void seek(std::uint64_t position) { position_ = position; }
    void write(ByteSpan bytes);
    void flush();

private:
    void send(ByteSpan bytes);
    void flush_if_full();

    Sink& sink_;
    bool holds_all_;
    std::uint64_t position_ = 0;
    std::uint64_t flushed_ = 0;
    std::vector<std::uint8_t> tail_;
    /// Once a write has failed, the file cannot become whole.
    std::exception_ptr failure_;
};

}  // namespace pelwave::detail
