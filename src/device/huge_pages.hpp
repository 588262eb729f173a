#pragma once

#include "device/opencl.hpp"

namespace pelwave::detail {

/// Asks the system for huge pages behind a new, large buffer of a CPU device. First touches of small pages would cost
/// one frame as much as its kernels.
void ask_for_huge_pages(cl_command_queue queue, cl_mem buffer, std::size_t bytes);

}  // namespace pelwave::detail
