#pragma once

#include <deque>
#include <future>
#include <mutex>

#include <pelwave/auto_device.hpp>
#include <pelwave/encoder.hpp>
#include <pelwave/files.hpp>

namespace pelwave::detail::files {

struct CodecOptions {
    EncodeOptions encoding{};
    DecodeOptions decoding{};
    TranscodeOptions transcoding{};
};

/// A device with the codec that its threads share.
struct DeviceContext {
    DeviceContext(const Device& opened, const CodecOptions& codec, std::string label);

    Device device;
    Encoder encoder;
    Decoder decoder;
    Transcoder transcoder;
    /// For the frames in a container, which are raw codestreams.
    Transcoder frame_transcoder;
    /// The device's name, and its number if there are others.
    std::string name;
};

/// The devices of a run. They open on first use, so that bad input is refused before the driver starts.
class DeviceContexts {
public:
    DeviceContexts(const FileOptions& options, CodecOptions codec, int jobs);

    /// The costs are those of `AutoDevice::choose`. Null while the driver starts.
    DeviceContext* for_work(std::size_t thread, double cost, double cost_to_follow);
    /// Waits for that.
    DeviceContext& once_started(std::size_t thread);

    /// The least that is known without a device of what one may hold in a piece.
    [[nodiscard]] std::uint64_t sure_bytes() const;

    /// For when the threads have ended.
    [[nodiscard]] const std::deque<DeviceContext>& opened() const { return contexts_; }

private:
    DeviceContext& context_on(const Device& device);
    void open();
    void add(const Device& device, std::optional<std::size_t> number);

    const FileOptions& options_;
    CodecOptions codec_;
    /// Set if the run names no device.
    std::optional<AutoDevice> automatic_;
    std::mutex mutex_;
    std::deque<DeviceContext> contexts_;
    /// Of the devices that the run names. Its destructor waits, so it comes last.
    std::shared_future<void> opening_;
};

/// What one thread converts frames with: its device context, and memory that it keeps from batch to batch.
class Worker {
public:
    /// The most that the frames of a batch may read or write before the last is added.
    static constexpr std::size_t most_batch_bytes = 16 << 20;

    Worker(DeviceContexts& contexts, std::size_t thread, int jobs, std::stop_token stop);

    /// Tells of a frame's cost, as `AutoDevice` counts it. The first frame of a batch decides its device.
    void expect(double cost);

    /// That of the batch. Only this waits for a driver, so the first batch is read while that starts.
    DeviceContext& context();

    /// Whether a frame of so many bytes fits on the batch's device at once.
    bool fits_on_device(std::uint64_t bytes);

    [[nodiscard]] bool is_on_host() const {
        return has_batch_device_ && context_ != nullptr && context_->device.is_host();
    }
    [[nodiscard]] const std::stop_token& stop() const { return stop_; }

    /// For one frame of a pipe at a time.
    std::span<std::uint8_t> pipe_buffer(std::size_t bytes);

    /// A small file is read whole, so that a batch holds few files open. Its bytes last until the next batch begins.
    std::shared_ptr<const Source> preloaded(std::shared_ptr<const Source> file);

    /// The same for samples, which only the device looks at. While descriptors last, the file stays open and is read
    /// straight into pinned memory, which spares a copy.
    std::shared_ptr<const Source> for_upload(std::shared_ptr<const Source> file);
    /// `frames_left` counts those of the run that no batch has taken yet, as far as that is known.
    void begin_batch(std::uint64_t frames_left);

    /// Empty, but with the room that an earlier frame's output had: touching fresh pages costs more than filling them.
    std::string take_spare();
    void give_spare(std::string used);

private:
    DeviceContexts& contexts_;
    std::size_t thread_;
    std::stop_token stop_;
    std::size_t most_open_files_;
    std::size_t open_files_ = 0;
    DeviceContext* context_ = nullptr;
    bool has_batch_device_ = false;
    std::uint64_t frames_left_ = 0;
    PinnedMemory piped_;
    const DeviceContext* piped_context_ = nullptr;
    std::unique_ptr<std::uint8_t[]> preloaded_;
    std::size_t preloaded_bytes_ = 0;
    std::vector<std::string> spares_;
};

}  // namespace pelwave::detail::files
