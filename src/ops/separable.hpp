#pragma once

#include "device/memory_pool.hpp"
#include "image/kernel/pixel_kernel.hpp"

namespace pelwave::detail {

struct PassArguments {
    std::vector<Argument> from_host;
    std::vector<Buffer> ready_tables{};
};

/// A filter along one axis. Its kernel takes an input, an output, and then the arguments.
struct AxisPass {
    int axis;
    PixelKernel kernel;
    /// The input's pixels that an interval of the output reads.
    std::function<Interval(const Interval&)> reach;
    std::function<PassArguments(const Interval&)> arguments;
    /// What the arguments take on the device.
    std::function<std::uint64_t(const Interval&)> table_bytes;
    /// If the reach is the same distance to either side of each pixel.
    std::optional<int> halo = std::nullopt;
};

/// Takes each piece through all the passes, with floats between them.
void run_passes(const Device& device, const Input& source, const Output& target, std::vector<AxisPass> passes,
                Border border, const char* name);

void check_same_components(const Shape& source, const Shape& target);

}  // namespace pelwave::detail
