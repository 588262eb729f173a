#pragma once

#include <deque>
#include <mutex>

#include <pelwave/encoder.hpp>
#include <pelwave/files.hpp>

namespace pelwave::detail::files {

/// A device with the codec that its threads share.
struct DeviceContext {
    DeviceContext(const Device& opened, const EncodeOptions& encoding, const DecodeOptions& decoding,
                  std::string label);

    Device device;
    Encoder encoder;
    Decoder decoder;
    /// The device's name, and its number if there are others.
    std::string name;
};

/// The devices of a run. They open on first use, so that bad input is refused before the driver starts.
class DeviceContexts {
public:
    DeviceContexts(const FileOptions& options, EncodeOptions encoding, DecodeOptions decoding, int jobs);

    DeviceContext& for_thread(std::size_t thread);

    /// For when the threads have ended.
    [[nodiscard]] const std::deque<DeviceContext>& opened() const { return contexts_; }

private:
    void open();
    void add(const Device& device, std::optional<std::size_t> number);

    const FileOptions& options_;
    EncodeOptions encoding_;
    DecodeOptions decoding_;
    std::mutex mutex_;
    std::deque<DeviceContext> contexts_;
    std::exception_ptr failure_;
};

/// What one thread converts frames with: its device context, and pinned memory that it keeps from frame to frame.
class Worker {
public:
    Worker(DeviceContexts& contexts, std::size_t thread) : contexts_(contexts), thread_(thread) {}

    DeviceContext& context() { return contexts_.for_thread(thread_); }

    std::span<std::uint8_t> input_buffer(std::size_t bytes) { return reserve(input_, bytes); }
    std::span<std::uint8_t> output_buffer(std::size_t bytes) { return reserve(output_, bytes); }

    /// Bytes of a source, which are read into the input buffer unless they lie in memory.
    ByteSpan fetch(const Source& source, std::uint64_t offset, std::size_t bytes);

private:
    std::span<std::uint8_t> reserve(PinnedMemory& memory, std::size_t bytes);

    DeviceContexts& contexts_;
    std::size_t thread_;
    PinnedMemory input_;
    PinnedMemory output_;
};

}  // namespace pelwave::detail::files
