#pragma once

#include <pelwave/decoder.hpp>

#include "codec/frame_plan.hpp"
#include "codec/frame_staging.hpp"
#include "codec/staging_image.hpp"
#include "codestream/packet_reader.hpp"

namespace pelwave::detail {

/// Decodes one frame at a time.
class DecoderSlot {
public:
    DecoderSlot(const Device& device, const DecodeOptions& options, bool timed)
        : device_(device),
          options_(options),
          queue_(device.state().make_side_queue(timed), timed),
          frame_staging_(device.state()) {}

    Queue& queue() { return queue_; }

    Image decode(const Source& source);
    void decode(const Source& source, const Image& target);
    void decode(const Source& source, const WritableView& target);
    /// Returns the warnings.
    std::vector<std::string> decode(const Source& source, std::span<std::uint8_t> frame, const FrameLayout& layout);
    std::vector<Image> decode_components(const Source& source);

private:
    struct Plan {
        Plan(DeviceState& device, const Parameters& parameters, const ParseLimits& limits, const PictureMap& picture);

        FramePlan frame;
        PacketReader packets;
        std::unique_ptr<BlockDecoder> coder;
    };

    /// Reads the headers and starts the upload, which then runs while the host reads the packet headers.
    void begin(const Source& source, bool expects_ycbcr = false);
    void check_target(const Shape& target) const;
    void enqueue(const PictureMap& map, const Buffer& picture);
    void enqueue(const Patch& target);
    void finish();

    const Device& device_;
    const DecodeOptions& options_;
    Queue queue_;
    Headers headers_;
    /// The frame's bytes: the source's own memory, or a pinned copy.
    ByteSpan host_bytes_;
    PinnedMemory read_bytes_;
    Buffer bytes_;
    StagingImage staging_;
    FrameStaging frame_staging_;
    std::optional<Plan> plan_;
};

}  // namespace pelwave::detail
