#pragma once

#include "decode/decoding.hpp"

#define NEEDS_HOST() NEEDS(Device::host_info().problem.empty(), "the host device")

namespace pelwave::test {

/// Whatever $PELWAVE_DEVICE says.
inline const Device& opencl_device() {
    static const auto& opened = *new Device(Device::select("auto", {.cache_folder = ""}));
    return opened;
}

/// In each instruction set that this processor has.
inline std::vector<Device> host_devices() {
    std::vector<Device> hosts{Device::host()};
#ifdef __x86_64__
    for (const char* name : {"AVX2", "SSE4"}) {
        const Device lowered = Device::host({.limits = {.instruction_set = name}});
        if (lowered.info().driver != hosts.back().info().driver) hosts.push_back(lowered);
    }
#endif
    return hosts;
}

}  // namespace pelwave::test
