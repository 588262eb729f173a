#pragma once

#include <algorithm>
#include <vector>

#include "device/device_state.hpp"

// How blocks are dealt to the lanes of the kernels that code their passes.
namespace pelwave::detail {

/// A list that the host makes for each frame.
template <typename Row>
class FrameList {
public:
    std::vector<Row> rows;

    /// Once the rows are complete.
    void stage(DeviceState& device) {
        device.reserve(buffer_, std::max(bytes(), sizeof(Row)));
        device.reserve(pinned_, std::max(bytes(), sizeof(Row)));
        std::ranges::copy(rows, reinterpret_cast<Row*>(pinned_.data()));
    }
    void upload(Queue& queue) const { queue.write("upload block list", pinned_.data(), buffer_, Rows::run(bytes())); }
    [[nodiscard]] const Buffer& buffer() const { return buffer_; }

private:
    [[nodiscard]] std::size_t bytes() const { return rows.size() * sizeof(Row); }

    Buffer buffer_;
    PinnedMemory pinned_;
};

struct BlockWork {
    std::uint32_t block = 0;
    std::uint32_t passes = 0;
    std::uint32_t samples = 0;
    /// An estimate will do.
    std::uint32_t bytes = 0;
};

/// Puts the work in the order of its jobs, with blocks that have no passes last.
/// Returns each work-group's first job, and the end of the last.
std::vector<std::uint32_t> deal_to_lanes(const DeviceState& device, std::vector<BlockWork>& work);

}  // namespace pelwave::detail
