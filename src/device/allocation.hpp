#pragma once

#include "device/memory_pool.hpp"

namespace pelwave::detail {

/// Gets memory from the driver and uses it once in `queue`, since drivers commit at the first use. Whatever the driver
/// calls its lack of room, the error is of the kind `memory`.
Allocation make_allocation(cl_command_queue queue, MemoryPool::Place place, std::size_t bytes,
                           const std::optional<ImageRequest>& image);

Allocation make_host_allocation(std::size_t bytes);

}  // namespace pelwave::detail
