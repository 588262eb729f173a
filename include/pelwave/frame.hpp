#pragma once

#include <vector>

#include <optional>
#include <pelwave/frame_layout.hpp>
#include <pelwave/operand.hpp>
#include <pelwave/stream.hpp>

namespace pelwave {

/// A picture as separate planes, each with its own size and pitch, on the host or the device or made on demand.
/// A plane may hold several components, as NV12's chroma does. All have one type of sample.
struct Frame {
    std::vector<Input> planes;
    /// By plane: 2x2 for the chroma of 4:2:0. By default the least that gives each plane its size, rounded up.
    std::vector<Extent> subsampling{};
    /// The picture's size, if the first plane is subsampled too.
    std::optional<Extent> extent = std::nullopt;
};

/// The planes take a picture's components in order.
struct WritableFrame {
    std::vector<Output> planes;
};

/// A frame as a file stores it: in `memory`, or else in `source` from `offset` on.
struct StoredInput {
    FrameLayout layout;
    ByteSpan memory{};
    const Source* source = nullptr;
    std::uint64_t offset = 0;
};

/// The same into `memory`, or else into `sink`, which gets the bytes in order, on any thread.
struct StoredOutput {
    FrameLayout layout;
    std::span<std::uint8_t> memory{};
    Sink* sink = nullptr;
};

}  // namespace pelwave
