#pragma once

#include "codec/encode/picture_blocks.hpp"
#include "codec/ht/ht_encoder.hpp"
#include "codec/tile_transform.hpp"

namespace pelwave::detail {

/// Blocks whose indices lie on the device together, with the transform that makes them and the coders that take them.
/// Those of a whole picture are kept from frame to frame.
class Batch final : public PictureBlocks {
public:
    Batch(Workspace& workspace, Queue& queue, const Layout& layout)
        : workspace_(workspace), queue_(queue), layout_(layout) {}

    /// The blocks of one picture follow those of the one before.
    void plan_whole(std::span<const PictureMap> pictures);

    /// In place of that: adds the blocks of a grid that lie in `part` of its band, and at last their transform.
    void add_blocks(std::size_t component, const BlockGrid& grid, const Rect& part, const Placement& band);
    void plan(const TransformPlan& transform);

    /// Takes the workspace's memory for a run; and gives it back to the pool, once no command uses it.
    void reserve();
    void release();

    void transform(const std::vector<PictureBuffer>& pictures);
    /// Whether every sample of that transform was within its range. May wait for the queue.
    [[nodiscard]] bool was_in_range() const { return !levels_.value().take_range_fault(queue_); }

    /// Begins the next `code()`, and returns as soon as the coder is done with that memory.
    void consume_indices();

    void add_to(std::span<SizeModel> models, const RateTarget& target) override;
    const CodedBlocks& code() override;
    const CodedBlocks& code(std::span<const CoarserSteps> coarser) override;
    const MeasuredBlocks& measure(std::span<const DroppedPlanes> dropped_planes) override;

    /// Of each block, in the layout.
    [[nodiscard]] const std::vector<std::uint32_t>& numbers() const { return numbers_; }
    [[nodiscard]] const Buffer& ll_bands() const { return ll_bands_.get(); }
    /// Of the last coding.
    [[nodiscard]] const Buffer& bytes() const { return last_coder_->bytes(); }
    [[nodiscard]] const CleanupPlaces& cleanup_places() const { return cleanup_places_; }

private:
    [[nodiscard]] const ComponentParameters& first_component() const {
        return layout_.parameters().defaults.components[0];
    }
    [[nodiscard]] MagnitudeCounter make_counter(std::size_t pictures, const RateTarget& target) const;
    BlockEncoder& plain_coder();
    /// `may_give_cleanups` must be the same each time for a coder.
    BlockEncoder& turn_to(BlockEncoder& coder, bool may_give_cleanups = true);

    Workspace& workspace_;
    DeviceState& device_ = workspace_.device();
    Queue& queue_;
    const Layout& layout_;
    BlockBatch blocks_;
    std::vector<std::uint32_t> numbers_;
    std::vector<std::uint16_t> components_;
    std::vector<std::uint8_t> bands_;
    std::optional<LevelBatch> levels_;
    ScratchBuffer& ll_bands_ = workspace_.buffer("LL bands");
    ScratchBuffer& indices_ = workspace_.buffer("indices");
    ScratchBuffer& chosen_indices_ = workspace_.buffer("chosen indices");
    std::size_t ll_bytes_ = 0;
    std::size_t index_bytes_ = 0;

    std::optional<MagnitudeCounter> counter_;
    std::unique_ptr<BlockEncoder> plain_;
    std::unique_ptr<RequantisingEncoder> requantising_;
    std::unique_ptr<MqEncoder> measuring_;
    std::vector<DroppedPlanes> dropped_planes_;
    const BlockEncoder* last_coder_ = nullptr;
    bool is_whole_ = false;
    bool is_consumed_ = false;
    bool has_new_indices_ = false;
    CleanupPlaces cleanup_places_;
};

}  // namespace pelwave::detail
