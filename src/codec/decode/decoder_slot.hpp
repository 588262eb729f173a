#pragma once

#include "codec/decode/piece_decoder.hpp"
#include "codec/decode/piece_sizes.hpp"
#include "codec/frame_staging.hpp"

namespace pelwave::detail {

/// Decodes one frame or batch at a time, to wherever the caller wants it.
class DecoderSlot {
public:
    DecoderSlot(const Device& device, const DecodeOptions& options, bool timed)
        : device_(device),
          options_(options),
          queue_(device.state().make_side_queue(timed), timed),
          pieces_(device.state(), queue_),
          frame_staging_(device.state()),
          downloads_(device.state()) {}

    Queue& queue() { return queue_; }

    Image decode(const Source& source);
    void decode(const Source& source, const Image& target);
    void decode(const Source& source, const WritableView& target);
    /// Returns the warnings.
    std::vector<std::string> decode(const Source& source, std::span<std::uint8_t> frame, const FrameLayout& layout);
    std::vector<Image> decode_components(const Source& source);
    void decode_strips(const Source& source, const StripConsumer& consume);
    /// A part of a batch, from picture `first` on. A target is an image, a view, or an optional image to be made.
    template <typename Picture>
    void decode_batch(std::span<const ByteSpan> files, std::span<Picture> targets, std::size_t first);

private:
    /// Gives a piece the patches to be decoded into, and takes them on from there.
    struct Target {
        std::function<void(FilePiece&)> place;
        std::function<void(const FilePiece&)> after_queueing = [](const FilePiece&) {};
        std::function<void(const FilePiece&)> after_finishing = [](const FilePiece&) {};
    };

    std::unique_ptr<OpenFile> open(const Source& source);
    void report(const OpenFile& file) const;

    void decode_area(OpenFile& file, const Rect& area, const Target& target, PieceSizes& sizes);
    void decode_whole(OpenFile& file, const Target& target);
    void decode_into(OpenFile& file, const std::vector<Image>& images);

    using Group = std::vector<std::unique_ptr<OpenFile>>;
    /// These return false if the targets need more than a group can do.
    bool decode_group(const Group& files, std::span<std::optional<Image>> targets);
    bool decode_group(const Group& files, std::span<const Image> targets);
    bool decode_group(const Group& files, std::span<const WritableView> targets);
    void decode_group_into(const Group& files, const std::vector<Patch>& patches);
    void decode(const Source& source, std::optional<Image>& target) { target = decode(source); }

    /// The views cover `area`.
    Target to_host(const std::vector<WritableView>& views, const Rect& area);
    /// Gives the piece patches of its own, for pictures of these kinds.
    void stage(FilePiece& piece, std::vector<Shape> shapes);
    /// In one buffer, if they fit in one.
    std::vector<Image> allocate(const std::vector<Shape>& shapes);

    const Device& device_;
    const DecodeOptions& options_;
    Queue queue_;
    PieceDecoder pieces_;
    Buffer staging_;
    FrameStaging frame_staging_;
    BulkTransfer downloads_;
};

}  // namespace pelwave::detail
