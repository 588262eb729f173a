#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include <pelwave/device.hpp>

namespace pelwave::test {

/// A device that is not here, as its driver describes it. The real device answers the other queries.
struct PosedDevice {
    std::string platform;
    std::map<cl_device_info, std::string> answers{};
    std::set<cl_device_info> failing_queries{};
    cl_int listing_status = CL_SUCCESS;
    cl_int opening_status = CL_SUCCESS;
    /// CL_KERNEL_WORK_GROUP_SIZE, which launches are held to.
    std::size_t largest_group = 256;

    template <typename Value>
    PosedDevice& with(cl_device_info name, const Value& value) {
        answers[name].assign(reinterpret_cast<const char*>(&value), sizeof value);
        return *this;
    }
};

PosedDevice iris_xe();
PosedDevice arc_a770();
PosedDevice rtx_3060();
PosedDevice radeon_on_rocm(std::uint8_t pci_bus = 3);
PosedDevice radeon_on_rusticl(std::uint8_t pci_bus = 3);
PosedDevice radeon_on_clover();
PosedDevice processor_on(const std::string& platform);

/// While it lasts, OpenCL lists these devices and no others. The real device does the work of the one opened last.
struct PosingDriver {
    struct Build {
        std::string source;
        std::string options;
    };

    explicit PosingDriver(std::vector<PosedDevice> posed);
    PosingDriver(const PosingDriver&) = delete;
    PosingDriver& operator=(const PosingDriver&) = delete;
    ~PosingDriver();

    DeviceInfo real;
    std::vector<PosedDevice> devices;
    const PosedDevice* opened = nullptr;
    /// Nothing is built or launched, and every buffer reads as zeros.
    bool is_dry = false;
    /// A status other than success is returned in place of the call's.
    std::function<cl_int(const Build&)> before_build = nullptr;
    std::function<cl_int()> before_launch = nullptr;

    std::mutex mutex;
    std::vector<Build> builds;
    /// By kernel: the work-groups of each launch.
    std::map<std::string, std::vector<std::size_t>> launches;
};

}  // namespace pelwave::test
