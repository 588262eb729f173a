#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <pelwave/control.hpp>
#include <pelwave/export.hpp>
#include <pelwave/frame.hpp>
#include <pelwave/frame_layout.hpp>
#include <pelwave/image.hpp>
#include <pelwave/inspect.hpp>
#include <pelwave/reader.hpp>
#include <pelwave/stream.hpp>
#include <pelwave/tensor.hpp>

namespace pelwave {

/// The first six fields are the `Selection` of requests that bring none, and the next two are for files that come
/// without a `Reader`.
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
    /// Gives the best picture that a truncated file allows, with a warning, in place of an error.
    bool partial = false;
    ParseLimits limits{};
    /// Hears of oddities that do not stop decoding, for the calls that do not return them. `submit` calls it on any
    /// thread, and the others on their own.
    std::function<void(const std::string&)> on_warning = nullptr;
    /// The most groups of pictures that are on the device at once, each with its own queue and buffers. A small budget
    /// or a CPU takes fewer.
    int frames_in_flight = 12;

    // These three belong to the `Selection` too.
    /// Gives the finished picture in these colours, such as "rec709", "p3-d65" or "linear": see `named_colour`.
    std::string output_colour{};
    /// Of the finished picture: 8 to 16, or for linear light 16 or 32 bits of float. By default sRGB has 8, linear
    /// light 16, and any other as many as the file, from 8 to 16.
    int output_bits = 0;
    /// Gives the finished picture as Y'CbCr 4:4:4.
    bool output_ycbcr = false;
};

/// Throws an argument error that names what is wrong with the options, if anything is.
PELWAVE_API void validate(const DecodeOptions& options);

PELWAVE_API Selection selection_of(const DecodeOptions& options);

/// As `inspect`, but the extent, channels and metadata are those that decoding with the options gives. It needs no
/// device, reads only the headers of the wanted tiles, and throws wherever decoding would for their sake.
PELWAVE_API FileInfo decoded_info(const Source& source, const DecodeOptions& options = {});

/// The shape that holds a file's channels. Throws if they differ in size, depth or sign.
PELWAVE_API Shape decoded_shape(const FileInfo& file, bool planar = false);

/// The plain planes that hold a file's channels: YCbCr if it is marked as sYCC or its chroma is subsampled.
/// Throws if they differ in any other way, or have more than 16 bits.
PELWAVE_API FrameLayout decoded_layout(const FileInfo& file);

/// The start of an expression. Each piece is decoded when it is needed, so a crop further on spares the rest.
PELWAVE_API Expression lazy(const Device& device, const Reader& file, const DecodeOptions& options = {});

/// Takes the next rows of a picture, which last until it returns.
using StripConsumer = std::function<void(const std::vector<HostView>& rows)>;

/// Targets that the decoder allocates: one image, or one for each component at its own size, depth and sign.
/// Those of pictures that were decoded together share an allocation, which lasts as long as any of them.
struct NewImage {};
struct NewPlanes {};
/// The same as `NewImage` in the host's ordinary memory.
struct NewHostImage {};

using DecodeTarget = std::variant<NewImage, NewPlanes, NewHostImage, Image, WritableView, WritableFrame, StoredOutput>;

struct DecodeRequest {
    Reader reader;
    /// By default that of the decoder's options.
    std::optional<Selection> selection = std::nullopt;
    DecodeTarget target = NewImage();
    Control control{};
};

struct DecodeResult : RequestResult {
    /// For `NewImage`, `NewPlanes` and `NewHostImage`.
    std::optional<Image> image = std::nullopt;
    std::vector<Image> planes{};
    std::optional<HostImage> host_image = std::nullopt;
};

struct TensorResult {
    /// Nothing if no request could be opened. The picture of one that failed is zeros before it is scaled.
    std::optional<Tensor> tensor = std::nullopt;
    std::vector<RequestResult> results{};
};

/// Decodes JPEG 2000 and HTJ2K, bare or in boxes. It reads and decodes only what the options need, in pieces where the
/// work does not fit on the device, and keeps its plans and buffers while the frames keep their parameters.
/// It is thread-safe, and stays usable after an error. Concurrent calls, futures and batches share their launches.
class PELWAVE_API Decoder {
public:
    explicit Decoder(const Device& device, const DecodeOptions& options = {});
    Decoder(Decoder&&) noexcept;
    Decoder& operator=(Decoder&&) noexcept;
    /// Finishes the frames in flight.
    ~Decoder();

    [[nodiscard]] const Device& device() const;
    [[nodiscard]] const DecodeOptions& options() const;

    /// These give each request its own result, warnings and error, and throw for none of them. Nearby regions of one
    /// reader in a batch decode their common code-blocks once, and those of a tiled picture their common tiles.
    DecodeResult run(const DecodeRequest& request);
    std::vector<DecodeResult> run_batch(std::span<const DecodeRequest> requests, const Control& control = {});
    /// The requests are made on the decoder's threads while others run, and share no blocks. `request_for` may be
    /// asked twice for one, and an `Error` that it throws is that request's.
    std::vector<DecodeResult> run_batch(std::size_t count, const std::function<DecodeRequest(std::size_t)>& request_for,
                                        const Control& control = {});
    /// In place of the requests' targets. The first picture gives the size, and one that differs from it fails.
    TensorResult run_into_tensor(std::vector<DecodeRequest> requests, const TensorOptions& options = {},
                                 const Control& control = {});
    TensorResult run_into_tensor(std::size_t count, const std::function<DecodeRequest(std::size_t)>& request_for,
                                 const TensorOptions& options = {}, const Control& control = {});
    /// Waits first if too many are queued. The target must last until the future is ready.
    std::future<DecodeResult> submit(DecodeRequest request);

    // The calls below use the decoder's options, and throw.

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
    void decode_strips(const Source& source, const StripConsumer& consume, const Control& control);
    void decode_strips(const Reader& reader, const StripConsumer& consume, const Control& control = {});

    /// Pictures of any kinds. An error names the first that has one.
    std::vector<Image> decode_batch(std::span<const ByteSpan> files);
    void decode_batch(std::span<const ByteSpan> files, std::span<const Image> targets);
    void decode_batch(std::span<const ByteSpan> files, std::span<const WritableView> targets);

    /// Starts a frame, waiting first if too many are queued. The bytes and the target must last until it is done.
    std::future<Image> submit(ByteSpan bytes);
    std::future<void> submit(ByteSpan bytes, const Image& target);
    std::future<void> submit(ByteSpan bytes, const WritableView& target);

    /// Into a frame as a file stores it. `layout` is `decoded_layout` with any way of storing.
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
