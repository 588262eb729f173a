#pragma once

#include <pelwave/device.hpp>

#include "device/host/host_programs.hpp"

namespace pelwave::detail {

/// Its `problem` is set if this build or this processor has no host device.
DeviceInfo describe_host(const LoweredLimits& lowered = {});

/// The best that the processor has and the limits allow.
InstructionSet host_instruction_set(const LoweredLimits& lowered);

/// A program's kernels, in the best instruction set up to `most` that they were built for; or none.
std::span<const HostKernel> find_host_program(std::string_view key, InstructionSet most);

}  // namespace pelwave::detail
