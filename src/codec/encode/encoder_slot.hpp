#pragma once

#include "codec/encode/batch.hpp"
#include "codec/encode/gatherer.hpp"
#include "codec/encode/original.hpp"
#include "codec/frame_staging.hpp"
#include "codec/staging_image.hpp"

namespace pelwave::detail {

/// Encodes one frame at a time.
class EncoderSlot {
public:
    EncoderSlot(const Device& device, const EncodeOptions& options, bool timed)
        : device_(device), options_(options), queue_(device.state().make_side_queue(timed), timed) {}

    Queue& queue() { return queue_; }

    Codestream encode(const Image& picture, const Metadata& metadata);
    Codestream encode(const HostView& picture, const Metadata& metadata, const std::string& comment);
    Codestream encode(ByteSpan bytes, const FrameLayout& layout, const std::string& comment);
    EncodeReport encode(const Original::Part& picture, Sink& sink, const Metadata& metadata,
                        const std::string& comment);

private:
    struct Frame {
        Parameters parameters;
        WriteOptions writing;
        Original original;
    };

    struct DevicePicture {
        PictureMap map;
        Buffer memory;
    };

    /// What whole frames of one shape use again and again.
    struct Plan {
        Plan(DeviceState& device, Queue& queue, const Parameters& parameters, PictureMap map);

        Layout layout;
        PictureMap picture;
        Batch blocks;
        CodestreamWriter writer;
        Gatherer gatherer;
    };

    [[nodiscard]] WriteOptions writing(const Metadata& metadata, const std::string& comment) const;
    /// `stage` queues what brings the samples into one buffer.
    Codestream encode_in_memory(const Frame& frame, const std::function<DevicePicture()>& stage);
    Codestream encode_whole(const Frame& frame, const DevicePicture& picture);
    EncodeReport encode_strips(const Frame& frame, const std::function<void(const Source&)>& take);
    [[nodiscard]] EncodeReport report_on(const Source& file, const Frame& frame, std::optional<double> psnr) const;

    const Device& device_;
    const EncodeOptions& options_;
    Queue queue_;
    StagingImage staging_;
    std::unique_ptr<FrameStaging> frame_staging_;
    std::optional<Plan> plan_;
};

}  // namespace pelwave::detail
