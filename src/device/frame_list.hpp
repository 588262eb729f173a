#pragma once

#include <algorithm>

#include "device/workspace.hpp"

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

}  // namespace pelwave::detail
