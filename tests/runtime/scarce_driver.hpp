#pragma once

#include <cstdint>
#include <map>

#include <pelwave/device.hpp>

namespace pelwave::test {

/// While it lasts, it stands between the library and OpenCL and counts device memory. Like NVIDIA's driver, it makes
/// any object, and fails at the first use of one that it has no room for.
struct ScarceDriver {
    explicit ScarceDriver(std::uint64_t total = UINT64_MAX, std::uint64_t piece = UINT64_MAX);
    ScarceDriver(const ScarceDriver&) = delete;
    ScarceDriver& operator=(const ScarceDriver&) = delete;
    ~ScarceDriver();

    std::uint64_t most_in_all;
    std::uint64_t most_in_one_piece;
    /// Like Rusticl, it then refuses to make the object.
    bool refuses_at_once = false;
    std::map<cl_mem, std::uint64_t> objects;
    std::uint64_t held = 0;
    std::uint64_t most_held = 0;
    int refusals = 0;
};

}  // namespace pelwave::test
