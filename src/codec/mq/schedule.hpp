#pragma once

#include <algorithm>
#include <vector>

#include "device/frame_list.hpp"

// How blocks are dealt to the lanes of the kernels that code their passes.
namespace pelwave::detail {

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
