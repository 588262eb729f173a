#pragma once

#include <future>
#include <memory>
#include <optional>
#include <vector>

#include <pelwave/frame_layout.hpp>
#include <pelwave/image.hpp>
#include <pelwave/inspect.hpp>
#include <pelwave/stream.hpp>

namespace pelwave {

/// With neither `quality` nor `step`, encoding is lossless.
struct EncodeOptions {
    /// The visually weighted Qfactor, 1 to 100.
    std::optional<int> quality = std::nullopt;
    /// One quantiser step for all bands, as a fraction of the samples' range: 1/256 is one level of 8 bits.
    std::optional<double> step = std::nullopt;
    /// Wavelet levels, 0 to 32. By default 5, or as many as a smaller tile has room for.
    std::optional<int> levels = std::nullopt;
    /// Powers of two from 4 to 1024, with at most 4096 samples in all.
    Extent block{64, 64};
    std::optional<Extent> tile = std::nullopt;
    /// Powers of two, from the lowest resolution up; the last one repeats. By default a resolution is one precinct.
    std::vector<Extent> precincts = {};
    Progression order = Progression::rpcl;
    /// Whether the first three components, if there are so many, are RGB and go through the RCT or ICT.
    bool colour_transform = true;
    /// `bare` or `jph`. In a JPH file the last of two or four components is marked as alpha.
    Container container = Container::bare;
    /// Indices of tile and packet lengths, for readers that seek.
    bool tlm = false;
    bool plt = false;
    /// How many frames `submit` works on at once. Each has its own thread, queue and buffers.
    int frames_in_flight = 4;
};

/// Throws an argument error that names what is wrong with the options, if anything is.
void validate(const EncodeOptions& options);

/// A finished codestream or JPH file, in pinned memory. Copies share it.
using Codestream = PinnedMemory;

/// Encodes HTJ2K. It keeps its plans and buffers while the frames keep their shape. Any thread may call it.
class Encoder {
public:
    explicit Encoder(const Device& device, const EncodeOptions& options = {});
    Encoder(Encoder&&) noexcept;
    Encoder& operator=(Encoder&&) noexcept;
    /// Finishes the frames in flight.
    ~Encoder();

    /// Pictures have integer samples of 1 to 16 bits. A sample beyond the format's bits is an error.
    Codestream encode(const Image& picture);
    Codestream encode(const HostView& picture);
    void encode(const Image& picture, Sink& sink);
    void encode(const HostView& picture, Sink& sink);

    /// Starts a frame, waiting first if too many are queued. Its samples must stay as they are until it is done.
    std::future<Codestream> submit(const Image& picture);
    std::future<Codestream> submit(const HostView& picture);

    /// A frame as a file stores it, best in pinned memory. YCbCr is coded as it is, each component at its own size,
    /// and a JPH file marks it as sYCC. The comment, if any, is ASCII and goes into the main header.
    std::future<Codestream> submit(ByteSpan frame, const FrameLayout& layout, const std::string& comment = {});

    /// Encodes the picture a few times, one at a time, and gives the median time of each stage.
    std::vector<StageTime> profile(const Image& picture);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace pelwave
