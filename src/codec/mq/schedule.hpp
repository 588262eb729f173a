#pragma once

#include <algorithm>
#include <vector>

#include "device/workspace.hpp"

// How blocks are dealt to the lanes of the kernels that code their passes.
namespace pelwave::detail {

/// A list that the host makes for each frame.
template <typename Row>
class FrameList {
public:
    FrameList(Workspace& workspace, std::string_view purpose)
        : buffer_(workspace.buffer(purpose)), pinned_(workspace.pinned(purpose)) {}

    std::vector<Row> rows;

    /// Once the rows are complete.
    void stage() {
        buffer_.reserve(std::max(bytes(), sizeof(Row)));
        std::ranges::copy(rows, reinterpret_cast<Row*>(pinned_.reserve(std::max(bytes(), sizeof(Row))).data()));
    }
    void upload(Queue& queue) const {
        queue.write("upload block list", pinned_.get().data(), buffer(), Rows::run(bytes()));
    }
    [[nodiscard]] const Buffer& buffer() const { return buffer_.get(); }

private:
    [[nodiscard]] std::size_t bytes() const { return rows.size() * sizeof(Row); }

    ScratchBuffer& buffer_;
    ScratchPinned& pinned_;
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
