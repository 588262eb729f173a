#pragma once

#include "device/workspace.hpp"
#include "image/frame_layout.hpp"
#include "image/storage/patch.hpp"

namespace pelwave::detail {

/// Lays out the frames of a group that cross PCIe as files store them, and packs or unpacks them on the device. Frames
/// of one layout that follow each other share a launch.
class StoredFrames {
public:
    /// Byte offsets of a frame's plain samples and of its stored form, in one buffer. They are equal if it is plain,
    /// or only has its bytes swapped.
    struct Offsets {
        std::size_t plain = 0;
        std::size_t stored = 0;
    };

    /// The frames lie from `start` on.
    StoredFrames(std::span<const FrameLayout* const> layouts, std::size_t start);

    [[nodiscard]] std::size_t end() const { return end_; }
    [[nodiscard]] const Offsets& offsets_of(std::size_t frame) const { return offsets_[frame]; }

    /// Builds the kernels if they are needed, which must not happen in a turn.
    void prepare(DeviceState& device);
    void enqueue_unpack(Queue& queue, const Buffer& buffer) const;
    void enqueue_pack(Queue& queue, const Buffer& buffer) const;

private:
    struct Series {
        PackingJob job;
        Offsets first;
    };

    void enqueue_swaps(Queue& queue, std::string_view stage, const Buffer& buffer) const;

    std::vector<Offsets> offsets_;
    /// Offsets and lengths in bytes.
    std::vector<std::pair<std::uint64_t, std::size_t>> swapped_;
    std::vector<Series> packed_;
    std::size_t end_;
    const Program* program_ = nullptr;
};

/// The planes of a plain frame at that offset of a buffer.
std::vector<Patch> frame_patches(const FrameLayout& layout, const Buffer& buffer, std::size_t offset);

}  // namespace pelwave::detail
