#pragma once

#include <cstring>

#include "device/device_state.hpp"

namespace pelwave::detail {

/// A word that kernels raise above zero to report bad input. It costs a write only after a fault.
class FaultFlag {
public:
    explicit FaultFlag(DeviceState& device)
        : device_(&device),
          buffer_(device.upload_table(std::vector<std::uint32_t>{0})),
          copy_(device.allocate_pinned(size)) {}

    [[nodiscard]] const Buffer& buffer() const { return buffer_; }

    /// Waits for the queue, and returns and clears the word.
    std::uint32_t take(Queue& queue) const {
        device_->in_turn([&] { queue.read("read status", buffer_, copy_.data(), Rows::run(size)); });
        queue.finish();
        std::uint32_t fault = 0;
        std::memcpy(&fault, copy_.data(), size);
        if (fault != 0) {
            std::memset(copy_.data(), 0, size);
            queue.write("clear status", copy_.data(), buffer_, Rows::run(size));
            queue.finish();
        }
        return fault;
    }

private:
    static constexpr std::size_t size = sizeof(std::uint32_t);

    DeviceState* device_;
    Buffer buffer_;
    PinnedMemory copy_;
};

}  // namespace pelwave::detail
