#pragma once

#include <functional>
#include <future>
#include <memory>
#include <variant>

#include <pelwave/control.hpp>
#include <pelwave/encode_options.hpp>
#include <pelwave/export.hpp>
#include <pelwave/frame.hpp>
#include <pelwave/frame_layout.hpp>
#include <pelwave/image.hpp>
#include <pelwave/stream.hpp>

namespace pelwave {

struct EncodeReport {
    std::uint64_t bytes = 0;
    /// Of the decoded file, with `verify` or a target of PSNR. It is infinite if every sample came back.
    std::optional<double> psnr = std::nullopt;
    /// What the file does not carry, or falls short of.
    std::vector<std::string> warnings{};
    /// The most bytes that the options and the profile allowed, if they set a bound.
    std::optional<std::uint64_t> cap = std::nullopt;
};

/// A finished codestream or file, in pinned memory. Copies share it.
struct Codestream : PinnedMemory {
    EncodeReport report{};
};

/// Fills `rows` with a picture's rows from `top` on. They are asked for in order, and rate control and `verify` start
/// again at the top a few times.
using RowReader = std::function<void(std::size_t top, const WritableView& rows)>;

using EncodeSource = std::variant<Image, HostView, Frame, StoredInput, Expression>;

struct EncodeRequest {
    EncodeSource source;
    /// Without a colour space, subsampled frames and stored YCbCr are marked as sYCC.
    Metadata metadata{};
    /// ASCII, for the main header.
    std::string comment{};
    /// Gets the file in order, on any thread, in place of the result's codestream.
    Sink* sink = nullptr;
    /// Holds only strips of the picture, as for one that does not fit on the device or has a `Producer`.
    bool in_strips = false;
    Control control{};
};

struct EncodeResult : RequestResult {
    /// With a sink it has no bytes, but has its report.
    Codestream codestream{};
};

/// Encodes HTJ2K or Part 1. It keeps its plans and buffers while the frames keep their shape, and is thread-safe.
/// Pictures of one shape from concurrent calls, futures and batches share their launches, unless there is a target for
/// bytes or PSNR. Their results then share an allocation.
///
/// Pictures have integers of 1 to 32 bits, or halves or floats, which are only coded losslessly. A sample beyond the
/// format's bits is an error. A picture whose work does not fit on the device goes in strips, and gives the same bytes.
class PELWAVE_API Encoder {
public:
    explicit Encoder(const Device& device, const EncodeOptions& options = {});
    Encoder(Encoder&&) noexcept;
    Encoder& operator=(Encoder&&) noexcept;
    /// Finishes the frames in flight.
    ~Encoder();

    [[nodiscard]] const Device& device() const;
    [[nodiscard]] const EncodeOptions& options() const;

    /// These give each request its own result, warnings and error, and throw for none of them.
    EncodeResult run(const EncodeRequest& request);
    std::vector<EncodeResult> run_batch(std::span<const EncodeRequest> requests, const Control& control = {});
    /// Waits first if too many are queued. The samples must stay as they are until the future is ready.
    std::future<EncodeResult> submit(EncodeRequest request);

    // The calls below throw.

    /// Without a colour space in the metadata, the last of two or four components is marked as alpha.
    Codestream encode(const Image& picture, const Metadata& metadata = {});
    Codestream encode(const HostView& picture, const Metadata& metadata = {});
    Codestream encode(const Frame& picture, const Metadata& metadata = {});
    Codestream encode(const Expression& picture, const Metadata& metadata = {});
    EncodeReport encode(const Expression& picture, Sink& sink, const Metadata& metadata = {});
    EncodeReport encode(const Image& picture, Sink& sink, const Metadata& metadata = {});
    EncodeReport encode(const HostView& picture, Sink& sink, const Metadata& metadata = {});

    /// For pictures larger than the host's memory. Coded blocks wait in an unlinked file in $TMPDIR, or /var/tmp.
    EncodeReport encode(const Shape& shape, const RowReader& read, Sink& sink, const Metadata& metadata = {},
                        const std::string& comment = {});

    /// An error names the first picture that has one.
    std::vector<Codestream> encode_batch(std::span<const Image> pictures, const Metadata& metadata = {});
    std::vector<Codestream> encode_batch(std::span<const HostView> pictures, const Metadata& metadata = {});

    /// Starts a frame, waiting first if too many are queued. Its samples must stay as they are until it is done.
    std::future<Codestream> submit(const Image& picture, const Metadata& metadata = {});
    std::future<Codestream> submit(const HostView& picture, const Metadata& metadata = {},
                                   const std::string& comment = {});

    /// A frame as a file stores it. YCbCr is coded as it is, each component at its own size,
    /// and boxes mark it as sYCC. The comment, if any, is ASCII and goes into the main header.
    std::future<Codestream> submit(ByteSpan frame, const FrameLayout& layout, const std::string& comment = {});

    /// Encodes the picture a few times, one at a time, and gives the median time of each stage.
    std::vector<StageTime> profile(const Image& picture);

private:
    struct PELWAVE_HIDDEN State;
    std::unique_ptr<State> state_;
};

/// The shape of a frame whose components have one size, and a reader of its rows. The source must outlive the reader.
PELWAVE_API Shape frame_shape(const FrameLayout& layout);
PELWAVE_API RowReader row_reader(const Source& frame, const FrameLayout& layout);

}  // namespace pelwave
