#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <pelwave/export.hpp>
#include <pelwave/frame_layout.hpp>
#include <pelwave/image.hpp>
#include <pelwave/inspect.hpp>
#include <pelwave/stream.hpp>

namespace pelwave {

/// How far the boxes are applied to the samples.
enum class Colours : std::uint8_t {
    channels,    ///< Through any palette, with the colours first and in order, then alpha. Nothing is rescaled.
    components,  ///< As the codestream has them.
    srgb,        ///< The finished picture: 8-bit sRGB, with straight alpha if the file has alpha.
};

struct DecodeOptions {
    /// Gives planes even where up to four components could be interleaved.
    bool planar = false;
    /// Halves both sides so many times, up to the file's number of levels.
    int reduce = 0;
    /// In pixels of the full size, from the picture's top left corner. A part outside the picture is cut off.
    std::optional<Box> region = std::nullopt;
    /// The most quality layers to decode.
    std::optional<int> layers = std::nullopt;
    Colours colours = Colours::channels;
    /// Those to keep of what `colours` gives, in this order; by default all.
    std::vector<int> components{};
    /// Gives the best picture that a cut-off file allows, with a warning, in place of an error.
    bool partial = false;
    ParseLimits limits{};
    /// Hears of oddities that do not stop decoding, on the thread that works on the frame.
    std::function<void(const std::string&)> on_warning = nullptr;
    /// How many frames `submit` works on at once. Each has its own thread, queue and buffers.
    int frames_in_flight = 4;
};

/// Throws an argument error that names what is wrong with the options, if anything is.
PELWAVE_API void validate(const DecodeOptions& options);

/// As `inspect`, but the extent, channels and metadata are those that decoding with the options gives. It needs no
/// device, reads only the headers of the wanted tiles, and throws wherever decoding would for their sake.
PELWAVE_API FileInfo decoded_info(const Source& source, const DecodeOptions& options = {});

/// The shape that holds a file's channels. Throws if they differ in size, depth or sign.
PELWAVE_API Shape decoded_shape(const FileInfo& file, bool planar = false);

/// The plain planes that hold a file's channels: YCbCr if it is marked as sYCC or its chroma is subsampled.
/// Throws if they differ in any other way, or have more than 16 bits.
PELWAVE_API FrameLayout decoded_layout(const FileInfo& file);

/// Takes the next rows of a picture, which last until it returns.
using StripConsumer = std::function<void(const std::vector<HostView>& rows)>;

/// Decodes JPEG 2000 and HTJ2K, bare or in boxes. It reads and decodes only what the options need, in pieces where the
/// work does not fit on the device, and keeps its plans and buffers while the frames keep their parameters.
/// Any thread may call it, and it stays usable after an error. Bytes in pinned memory are the fastest.
class PELWAVE_API Decoder {
public:
    explicit Decoder(const Device& device, const DecodeOptions& options = {});
    Decoder(Decoder&&) noexcept;
    Decoder& operator=(Decoder&&) noexcept;
    /// Finishes the frames in flight.
    ~Decoder();

    Image decode(ByteSpan bytes);
    Image decode(const Source& source);

    /// `target` has the picture's size, components, depth and sign, interleaved or in planes. Plain integers may have
    /// more bits than the file's, and get the same numbers.
    void decode(ByteSpan bytes, const Image& target);
    void decode(const Source& source, const Image& target);
    void decode(ByteSpan bytes, const WritableView& target);
    void decode(const Source& source, const WritableView& target);

    /// An image for each component, at its own size, depth and sign.
    std::vector<Image> decode_components(const Source& source);

    /// From the top down, for a picture that need fit neither on the device nor in the host's memory. A strip is one
    /// view of `decoded_shape`'s kind; with `planar` it is a view for each component, and these may differ or be empty.
    void decode_strips(const Source& source, const StripConsumer& consume);

    /// The fastest way for a list of pictures, of any kinds. Neighbours share their transfers and launches.
    std::vector<Image> decode_batch(std::span<const ByteSpan> files);
    void decode_batch(std::span<const ByteSpan> files, std::span<const Image> targets);
    void decode_batch(std::span<const ByteSpan> files, std::span<const WritableView> targets);

    /// Starts a frame, waiting first if too many are queued. The bytes and the target must last until it is done.
    std::future<Image> submit(ByteSpan bytes);
    std::future<void> submit(ByteSpan bytes, const Image& target);
    std::future<void> submit(ByteSpan bytes, const WritableView& target);

    /// Into a frame as a file stores it, best in pinned memory. `layout` is `decoded_layout` with any way of storing.
    /// The frame's warnings come with the future, and not through `on_warning`.
    std::future<std::vector<std::string>> submit(ByteSpan bytes, std::span<std::uint8_t> frame,
                                                 const FrameLayout& layout);
    std::future<std::vector<std::string>> submit(const Source& source, std::span<std::uint8_t> frame,
                                                 const FrameLayout& layout);

    /// Decodes the bytes a few times, one at a time, and gives the median time of each stage.
    std::vector<StageTime> profile(ByteSpan bytes);

private:
    struct PELWAVE_HIDDEN State;
    std::unique_ptr<State> state_;
};

}  // namespace pelwave
