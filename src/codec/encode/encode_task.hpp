#pragma once

#include <atomic>

#include "codec/encode/cinema_conversion.hpp"
#include "codec/encode/encode_parameters.hpp"
#include "codec/encode/source_image.hpp"
#include "codec/scheduler/requests.hpp"
#include "codestream/codestream_writer.hpp"
#include "image/staging/transfer.hpp"
#include "support/recent.hpp"

namespace pelwave::detail {

/// All that the setup of a picture depends on.
struct SourceKind {
    /// By plane.
    std::vector<Shape> shapes;
    std::vector<Extent> subsampling;
    /// Of the coded samples.
    ColourSpace colour_space;
    std::optional<CinemaSource> cinema;
    std::optional<double> fps;
    bool is_video;
    std::optional<Extent> extent;

    bool operator==(const SourceKind&) const = default;
};

/// What an encoder's options make of pictures of one kind.
struct EncodeSetup {
    EncodeSetup(SourceKind picture, EncodeOptions options, const DeviceState& device);

    SourceKind kind;
    std::optional<CinemaConversion> conversion;
    Parameters parameters;
    RateTarget target;
    Demand demand;
    /// Of a picture that is on the device already.
    Demand demand_in_place;
    /// The size of the last such file, which tells if the pictures are busier than the demands assume.
    mutable std::atomic<std::uint64_t> recent_file_bytes = 0;
    /// The rules of the profile's checkers that every such file breaks.
    std::vector<std::string> broken_rules;
};

/// What the tasks of one Encoder share.
struct EncodeContext {
    Device device;
    EncodeOptions options;
    Recent<const EncodeSetup> setups{16};
};

/// One request to encode.
class EncodeTask : public Task {
public:
    EncodeTask(EncodeContext& context, EncodeRequest request);
    /// For rows that are read in order. It goes in strips.
    EncodeTask(EncodeContext& context, SourceImage::Part rows, EncodeRequest rest);

    /// Checks the picture, and sets the demand.
    void estimate();
    void load(Arrival arrival) override;
    [[nodiscard]] bool can_share_launches(const Task& other) const override;

    // These follow `estimate`.
    [[nodiscard]] const std::shared_ptr<const EncodeSetup>& setup() const { return setup_; }
    [[nodiscard]] const WriteOptions& writing() const { return writing_; }
    /// A stored frame has no planes.
    [[nodiscard]] const std::vector<Input>& planes() const { return frame_.planes; }
    [[nodiscard]] const std::optional<StoredInput>& stored() const { return stored_; }
    [[nodiscard]] Sink* sink() const { return sink_; }
    /// Whether the file can go from the device to its sink, without ever lying whole on the host.
    [[nodiscard]] bool passes_through() const { return sink_ != nullptr && !context_.options.verify; }

    /// For a stored frame that is to lie at that offset of a buffer.
    [[nodiscard]] UploadRun stored_run(std::size_t offset) const;
    /// The samples that are coded, as rows on the host.
    [[nodiscard]] SourceImage source_image() const;

    // A slot leaves the file in one of three ways. `psnr` is what rate control measured.
    void keep_in_memory(PinnedMemory file, std::optional<double> psnr);
    void keep_on_device(Buffer buffer, ByteRange range, std::optional<double> psnr);
    void write_now(const Source& file, std::optional<double> psnr);

    void deliver(StagedDownloads& downloads);
    EncodeResult take_result();

private:
    [[nodiscard]] SourceImage given_image() const;
    void make_report(std::uint64_t bytes, std::optional<double> psnr);
    void verify(const Source& file);

    EncodeContext& context_;
    Frame frame_;
    std::optional<StoredInput> stored_;
    std::optional<SourceImage::Part> rows_;
    /// The bytes of a stored frame whose source is not local.
    std::vector<std::uint8_t> fetched_;
    std::optional<MemorySource> memory_;
    WriteOptions writing_;
    Sink* sink_;
    std::shared_ptr<const EncodeSetup> setup_;
    std::vector<std::string> warnings_;
    mutable std::optional<HostImage> converted_;

    Codestream file_;
    bool is_in_memory_ = false;
    Buffer undelivered_;
    ByteRange undelivered_range_;
    std::optional<GuardedSink> guarded_sink_;
};

}  // namespace pelwave::detail
