#pragma once

#include "codec/decode/window_sizes.hpp"
#include "codec/scheduler/requests.hpp"
#include "codec/tiled/open_tiles.hpp"

namespace pelwave::detail {

/// What the tasks of one Decoder share.
struct DecodeContext {
    Device device;
    DecodeOptions options;
    Selection default_selection = selection_of(options);
    PacketPlans packet_plans{16};
    /// For the tiles of tiled pictures.
    Scheduler* scheduler = nullptr;
};

/// One request to decode.
class DecodeTask : public Task {
public:
    /// With the decoder's options. The bytes or the source must outlive the task.
    DecodeTask(DecodeContext& context, ByteSpan bytes, DecodeTarget to);
    DecodeTask(DecodeContext& context, const Source& source, DecodeTarget to);
    DecodeTask(DecodeContext& context, DecodeRequest request);

    /// Reads the headers, checks the target, and sets the demand.
    virtual void estimate();
    void load(Arrival arrival) override;
    [[nodiscard]] bool can_share_launches(const Task& other) const override;

    /// The requests whose outputs come from this task's window: itself, unless it is a cluster.
    [[nodiscard]] virtual std::vector<DecodeTask*> outputs() { return {this}; }
    /// As in `WindowJob`.
    [[nodiscard]] virtual std::shared_ptr<const std::vector<std::uint32_t>> chosen_blocks() const { return nullptr; }

    // These follow `estimate`.
    /// For a tiled picture, in place of the request, its area and its sizes.
    [[nodiscard]] const TiledSelection& tiled() const { return *tiled_; }

    [[nodiscard]] OpenRequest& request() { return *request_; }
    [[nodiscard]] const Rect& area() const { return request_->selection.area; }
    [[nodiscard]] const WindowSizes& sizes() const { return *sizes_; }
    [[nodiscard]] bool fits_at_once() const { return pixels_in(area()) <= sizes_->most_pixels(); }
    [[nodiscard]] bool makes_images() const { return planes.empty() && stored() == nullptr && strips == nullptr; }
    [[nodiscard]] const StoredOutput* stored() const { return std::get_if<StoredOutput>(&target_); }

    /// The blocks and bytes of the whole area. Null where `load` left them to the slot.
    [[nodiscard]] const SegmentPack* pack() const { return pack_ ? &*pack_ : nullptr; }
    void load_pack();

    /// For a stored frame whose bytes lie at that offset of a buffer.
    DownloadRun stored_run(std::size_t offset);

    DecodeResult take_result();

    /// Set in place of a target.
    const StripConsumer* strips = nullptr;
    /// The caller's planes, if it gave any, and the shape of each plane in any case but a stored frame's.
    std::vector<Output> planes;
    std::vector<Shape> shapes;

    // What the slot leaves.
    std::vector<Image> images;
    Buffer undelivered;
    std::vector<DownloadRun> downloads;

protected:
    DecodeTask(DecodeContext& context, Reader reader, Selection selection);

    void open();
    void check_target();
    [[nodiscard]] BlockCoder coder() const;
    [[nodiscard]] Demand demand_with(const SegmentPack* pack) const;

    DecodeContext& context_;
    MemorySource memory_{{}};
    const Source* source_ = &memory_;
    std::optional<OpenFile> own_file_;
    std::optional<Reader> reader_;
    std::optional<Selection> own_selection_;
    DecodeTarget target_;
    std::optional<HostImage> host_image_;
    std::optional<GuardedSink> sink_;
    std::optional<TiledSelection> tiled_;
    std::optional<OpenRequest> request_;
    std::optional<WindowSizes> sizes_;
    std::optional<SegmentPack> pack_;
};

}  // namespace pelwave::detail
