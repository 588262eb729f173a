#pragma once

#include <vector>

#include "image/storage/patch.hpp"

namespace pelwave::detail {

/// A buffer of pictures, whose places are counted from `start` bytes on.
struct PictureBuffer {
    Buffer memory;
    std::int64_t start = 0;
};

/// The buffers of one run of a plan. A plan knows only their numbers and the places from their starts, so it fits the
/// next slices of a volume as well as other images.
class PictureBuffers {
public:
    /// Returns the number of the patch's buffer, and counts the patch's offset from that buffer's start.
    int add(Patch& patch) {
        // The kernels' vectors stay aligned.
        constexpr std::int64_t alignment = 64;
        if (buffers_.empty() || buffers_.back().memory != patch.memory) {
            buffers_.push_back({patch.memory, patch.offset.count() / alignment * alignment});
        }
        patch.offset = Bytes(patch.offset.count() - buffers_.back().start);
        return static_cast<int>(buffers_.size()) - 1;
    }

    [[nodiscard]] const std::vector<PictureBuffer>& all() const { return buffers_; }

private:
    std::vector<PictureBuffer> buffers_;
};

}  // namespace pelwave::detail
