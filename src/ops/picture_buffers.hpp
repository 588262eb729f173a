#pragma once

#include <utility>
#include <vector>

#include "device/device_state.hpp"
#include "image/storage/patch.hpp"

// A plan knows its pictures only by number, and counts their samples from their own starts. So it fits any other
// pictures of those shapes, wherever they lie.
namespace pelwave::detail {

/// The buffer of a picture, which starts so many bytes into it.
struct PictureBuffer {
    Buffer memory;
    std::int64_t start = 0;
};

/// The pictures of one run of a plan.
class PictureBuffers {
public:
    /// For patches of one buffer. Returns the picture's number, and counts their offsets from its start.
    int add(std::span<Patch> patches) {
        // The kernels' vectors stay aligned.
        constexpr std::int64_t alignment = 64;
        buffers_.push_back({patches[0].memory, patches[0].offset.count() / alignment * alignment});
        for (Patch& patch : patches) patch.offset = Bytes(patch.offset.count() - buffers_.back().start);
        return static_cast<int>(buffers_.size()) - 1;
    }

    [[nodiscard]] const std::vector<PictureBuffer>& all() const { return buffers_; }

private:
    std::vector<PictureBuffer> buffers_;
};

/// Lets neighbouring pictures that lie in one buffer share a launch. That takes the start of the first of them, the
/// leader, and finds the others' distances from it in a table.
class PictureDistances {
public:
    PictureDistances(DeviceState& device, std::size_t pictures) : distances_(pictures), leaders_(pictures) {
        if (pictures > 1) table_ = device.upload_table(distances_);
    }

    /// Queues an upload if the distances have changed. The last run must be over.
    void update(Queue& queue, const std::vector<PictureBuffer>& pictures) {
        bool has_changed = false;
        for (std::size_t index = 1; index < distances_.size(); ++index) {
            leaders_[index] = pictures[index].memory == pictures[index - 1].memory ? leaders_[index - 1] : index;
            const std::int64_t distance = pictures[index].start - pictures[leaders_[index]].start;
            has_changed |= std::exchange(distances_[index], distance) != distance;
        }
        if (has_changed)
            queue.write("upload distances", distances_.data(), table_, Rows::run(std::span(distances_).size_bytes()));
    }

    [[nodiscard]] std::size_t leader_of(int picture) const { return leaders_[picture]; }

    /// In bytes, by picture. Kernels do not read that of picture 0, so a lone picture takes `stand_in`.
    [[nodiscard]] Buffer table_or(const Buffer& stand_in) const { return table_ ? table_ : stand_in; }

private:
    std::vector<std::int64_t> distances_;
    std::vector<std::size_t> leaders_;
    Buffer table_;
};

}  // namespace pelwave::detail
