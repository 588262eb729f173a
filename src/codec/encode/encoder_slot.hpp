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
        : device_(device),
          options_(options),
          queue_(device.state().make_side_queue(timed), timed),
          uploads_(device.state()) {}

    Queue& queue() { return queue_; }

    Codestream encode(const Image& picture, const Metadata& metadata);
    Codestream encode(const HostView& picture, const Metadata& metadata, const std::string& comment = {});
    Codestream encode(ByteSpan bytes, const FrameLayout& layout, const std::string& comment);
    EncodeReport encode(const Original::Part& picture, Sink& sink, const Metadata& metadata,
                        const std::string& comment);

    /// A part of a batch of images or views, from picture `first` on.
    template <typename Picture>
    void encode_batch(std::span<const Picture> pictures, const Metadata& metadata, std::span<Codestream> files,
                      std::size_t first);

private:
    struct Frame {
        Parameters parameters;
        WriteOptions writing;
        Original original;
    };

    /// Pictures of one shape, where the kernels can read them.
    struct DevicePictures {
        std::vector<PictureMap> maps;
        std::vector<PictureBuffer> buffers;

        static DevicePictures of(std::vector<Patch> patches, const ImageSize& size);
    };

    /// What whole frames of one shape use again and again.
    struct Plan {
        Plan(DeviceState& device, Queue& queue, const Parameters& parameters, std::vector<PictureMap> maps);

        PinnedMemory gather(Queue& queue, const Assembly& files) {
            return gatherer.gather(queue, files, blocks.bytes(), blocks.cleanup_places());
        }

        Layout layout;
        std::vector<PictureMap> pictures;
        Batch blocks;
        CodestreamWriter writer;
        Gatherer gatherer;
    };

    [[nodiscard]] WriteOptions writing(const Metadata& metadata, const std::string& comment) const;
    /// `stage` queues what brings the samples into one buffer.
    Codestream encode_in_memory(const Frame& frame, const std::function<DevicePictures()>& stage);
    Plan& plan_for(const Frame& frame, const DevicePictures& pictures);
    Codestream encode_whole(const Frame& frame, const DevicePictures& picture);
    /// Returns false if they have to go one by one.
    template <typename Picture>
    bool encode_group(std::span<const Picture> pictures, const Metadata& metadata, std::span<Codestream> files);
    /// Nothing if the kernels cannot read the images where they are.
    std::vector<Patch> stage(std::span<const Image> pictures);
    std::vector<Patch> stage(std::span<const HostView> pictures);
    /// Gives the device's memory back.
    void release();
    EncodeReport encode_strips(const Frame& frame, const std::function<void(const Source&)>& take);
    [[nodiscard]] EncodeReport report_on(const Source& file, const Frame& frame, std::optional<double> psnr) const;

    const Device& device_;
    const EncodeOptions& options_;
    Queue queue_;
    StagingImage staging_;
    std::unique_ptr<FrameStaging> frame_staging_;
    Buffer group_staging_;
    BulkTransfer uploads_;
    std::unique_ptr<Plan> plan_;
};

}  // namespace pelwave::detail
