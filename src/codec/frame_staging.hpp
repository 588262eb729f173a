#pragma once

#include "codec/frame_layout.hpp"
#include "device/device_state.hpp"

namespace pelwave::detail {

/// A slot's memory for frames on their way from or to the host. They cross the link as they are stored, in one
/// transfer, and a kernel does any packing.
class FrameStaging {
public:
    explicit FrameStaging(DeviceState& device) : device_(device) {}

    /// The buffer for the frame's plain samples.
    const Buffer& reserve(const FrameLayout& layout);

    /// These follow `reserve`, and only queue the work.
    void enqueue_from_host(Queue& queue, const FrameLayout& layout, ByteSpan frame);
    void enqueue_to_host(Queue& queue, const FrameLayout& layout, std::span<std::uint8_t> frame);

private:
    DeviceState& device_;
    cl_program packing_ = nullptr;
    Buffer stored_;
    Buffer plain_;
};

}  // namespace pelwave::detail
