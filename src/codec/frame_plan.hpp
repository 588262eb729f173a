#pragma once

#include "codec/tile_transform.hpp"

namespace pelwave::detail {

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
