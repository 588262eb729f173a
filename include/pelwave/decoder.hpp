#pragma once

#include <functional>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include <pelwave/frame_layout.hpp>
#include <pelwave/image.hpp>
#include <pelwave/inspect.hpp>
#include <pelwave/stream.hpp>

namespace pelwave {

struct DecodeOptions {
    /// Gives planes even where up to four components could be interleaved.
    bool planar = false;
    ParseLimits limits{};
    /// Hears of oddities that do not stop decoding, on the thread that works on the frame.
    std::function<void(const std::string&)> on_warning = nullptr;
    /// How many frames `submit` works on at once. Each has its own thread, queue and buffers.
    int frames_in_flight = 4;
};

/// The shape that `Decoder::decode` gives a file. Throws if its components differ in size, depth or sign.
Shape decoded_shape(const FileInfo& file, bool planar = false);

/// The plain planes that hold a file: YCbCr if it is marked as sYCC or its chroma is subsampled.
/// Throws if its components differ in any other way.
FrameLayout decoded_layout(const FileInfo& file);

/// Decodes HTJ2K, bare or in boxes. It keeps its plans and buffers while the frames keep their parameters.
/// Any thread may call it, and it stays usable after an error. Bytes in pinned memory are the fastest.
class Decoder {
public:
    explicit Decoder(const Device& device, const DecodeOptions& options = {});
    Decoder(Decoder&&) noexcept;
    Decoder& operator=(Decoder&&) noexcept;
    /// Finishes the frames in flight.
    ~Decoder();

    Image decode(ByteSpan bytes);
    Image decode(const Source& source);

    /// `target` has the file's size, components, depth and sign, interleaved or in planes.
    void decode(ByteSpan bytes, const Image& target);
    void decode(ByteSpan bytes, const WritableView& target);

    /// An image for each component, at its own size, depth and sign.
    std::vector<Image> decode_components(const Source& source);

    /// Starts a frame, waiting first if too many are queued. The bytes and the target must last until it is done.
    std::future<Image> submit(ByteSpan bytes);
    std::future<void> submit(ByteSpan bytes, const Image& target);
    std::future<void> submit(ByteSpan bytes, const WritableView& target);

    /// Into a frame as a file stores it, best in pinned memory. `layout` is `decoded_layout` with any way of storing.
    /// The frame's warnings come with the future, and not through `on_warning`.
    std::future<std::vector<std::string>> submit(ByteSpan bytes, std::span<std::uint8_t> frame,
                                                 const FrameLayout& layout);

    /// Decodes the bytes a few times, one at a time, and gives the median time of each stage.
    std::vector<StageTime> profile(ByteSpan bytes);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace pelwave
