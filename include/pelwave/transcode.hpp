#pragma once

#include <future>
#include <memory>
#include <string>
#include <vector>

#include <pelwave/control.hpp>
#include <pelwave/device.hpp>
#include <pelwave/export.hpp>
#include <pelwave/inspect.hpp>
#include <pelwave/reader.hpp>

namespace pelwave {

struct TranscodeOptions {
    /// `ht` or `mq`.
    BlockCoder coder = BlockCoder::ht;
    /// Whether the result is a JPH or JP2 file, with the source's boxes if it has any, or a bare codestream.
    bool in_boxes = true;
    /// For files that come without a `Reader`.
    ParseLimits limits{};
    /// As in `DecodeOptions`.
    int frames_in_flight = 12;
    /// Carries over what a truncated file has, with a warning. For files that come without a `Reader`.
    bool partial = false;
};

/// Codes the blocks of any JPEG 2000 file anew, with no wavelet, so that it decodes to the very same samples, lossy or
/// not. Quality layers are merged. Returns warnings, which name whatever is not carried over.
/// A file of any size fits in the device's budget; the new blocks of a large one wait in a temporary file.
/// Concurrent calls on one device share their launches.
PELWAVE_API std::vector<std::string> transcode(const Device& device, const Source& source, Sink& sink,
                                               const TranscodeOptions& options = {});

struct TranscodeRequest {
    Reader reader;
    /// Gets the new file in order, on any thread.
    Sink* sink = nullptr;
    Control control{};
};

/// The same for many files. It keeps its buffers, and is thread-safe. Each request has its own warnings and error.
class PELWAVE_API Transcoder {
public:
    explicit Transcoder(const Device& device, const TranscodeOptions& options = {});
    Transcoder(Transcoder&&) noexcept;
    Transcoder& operator=(Transcoder&&) noexcept;
    /// Finishes the files in flight.
    ~Transcoder();

    RequestResult run(const TranscodeRequest& request);
    std::vector<RequestResult> run_batch(std::span<const TranscodeRequest> requests, const Control& control = {});
    /// Waits first if too many are queued. The sink must last until the future is ready.
    std::future<RequestResult> submit(TranscodeRequest request);

private:
    struct PELWAVE_HIDDEN State;
    std::unique_ptr<State> state_;
};

}  // namespace pelwave
