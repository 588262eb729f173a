#pragma once

#include <pelwave/frame_layout.hpp>

#include "codec/block_coder.hpp"
#include "codestream/layout.hpp"
#include "ops/transform_plan.hpp"

namespace pelwave::detail {

/// Where a picture's components lie in one buffer.
struct PictureMap {
    SampleType sample = SampleType::u8;
    std::vector<Placement> components;

    /// For components that all have the image's size.
    static PictureMap of(const Patch& patch, const ImageSize& size);
    /// For the plain samples of such a frame, from the buffer's start.
    static PictureMap of(const FrameLayout& layout, const ImageSize& size);

    bool operator==(const PictureMap&) const = default;
};

/// Everything between a picture's samples and its code-blocks' indices, made once for a geometry.
class FramePlan {
public:
    FramePlan(DeviceState& device, Direction direction, Parameters parameters, const ParseLimits& limits,
              PictureMap picture);

    [[nodiscard]] const Parameters& parameters() const { return layout_.parameters(); }
    [[nodiscard]] const PictureMap& picture() const { return picture_; }
    [[nodiscard]] const Layout& layout() const { return layout_; }
    [[nodiscard]] const BlockBatch& blocks() const { return blocks_; }
    [[nodiscard]] const Buffer& indices() const { return indices_; }
    [[nodiscard]] const LevelBatch& levels() const { return *levels_; }

    void enqueue_transform(Queue& queue, const Buffer& picture) const {
        levels_->enqueue(queue, {picture, lows_, indices_});
    }

private:
    using BandPlaces = std::vector<std::vector<Placement>>;

    BandPlaces add_tile(TransformPlan& plan, std::size_t tile) const;
    [[nodiscard]] TransformUnit unit_of(std::size_t tile, std::size_t first, std::size_t count) const;
    void add_blocks(std::size_t tile, const BandPlaces& places);

    Direction direction_;
    PictureMap picture_;
    Layout layout_;
    BlockBatch blocks_;
    std::optional<LevelBatch> levels_;
    Buffer lows_;
    Buffer indices_;
};

}  // namespace pelwave::detail
