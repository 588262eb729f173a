#include "device/card.hpp"

#include <algorithm>
#include <array>

namespace pelwave::detail {

namespace {

// The names of the extensions' queries, which older headers lack.
constexpr cl_device_info kernel_exec_timeout_nv = 0x4005;
constexpr cl_device_info pci_bus_id_nv = 0x4008;
constexpr cl_device_info topology_amd = 0x4037;
constexpr cl_device_info sub_group_sizes_intel = 0x4108;
constexpr cl_device_info pci_bus_info_khr = 0x410F;

template <typename Value>
std::optional<Value> optional_answer(const DeviceInfo& info, cl_device_info name) {
    Value values[1]{};
    if (clGetDeviceInfo(info.id, name, sizeof values, values, nullptr) != CL_SUCCESS) return std::nullopt;
    return values[0];
}

std::optional<cl_uint> pci_bus_of(const DeviceInfo& info) {
    if (info.has_extension("cl_khr_pci_bus_info")) {
        // Domain, bus, device and function.
        if (const auto address = optional_answer<std::array<cl_uint, 4>>(info, pci_bus_info_khr)) return (*address)[1];
    }
    if (info.has_extension("cl_amd_device_attribute_query")) {
        // It ends with bus, device and function.
        if (const auto topology = optional_answer<std::array<cl_uchar, 24>>(info, topology_amd)) return (*topology)[21];
    }
    if (info.has_extension("cl_nv_device_attribute_query")) return optional_answer<cl_uint>(info, pci_bus_id_nv);
    return std::nullopt;
}

}  // namespace

bool has_sub_groups_of_32(const DeviceInfo& info) {
    if (!info.has_extension("cl_intel_subgroups") || !info.has_extension("cl_intel_required_subgroup_size"))
        return false;
    std::size_t bytes = 0;
    if (clGetDeviceInfo(info.id, sub_group_sizes_intel, 0, nullptr, &bytes) != CL_SUCCESS) return false;
    std::vector<std::size_t> sizes(bytes / sizeof(std::size_t));
    return clGetDeviceInfo(info.id, sub_group_sizes_intel, bytes, sizes.data(), nullptr) == CL_SUCCESS &&
           std::ranges::count(sizes, 32) > 0;
}

std::uint64_t lanes_of(const DeviceInfo& info) {
    const std::uint64_t units = info.limits.compute_units;
    if (info.kind != DeviceKind::gpu) return units;
    if (info.vendor.starts_with("Intel")) return 8 * units;
    return (info.vendor.starts_with("NVIDIA") ? 128 : 64) * units;
}

bool may_have_watchdog(const DeviceInfo& info) {
    if (info.kind != DeviceKind::gpu) return false;
    // Only NVIDIA's driver tells.
    return !info.has_extension("cl_nv_device_attribute_query") ||
           optional_answer<cl_bool>(info, kernel_exec_timeout_nv).value_or(CL_TRUE) != CL_FALSE;
}

bool is_same_hardware(const DeviceInfo& a, const DeviceInfo& b) {
    if (a.id == b.id) return true;
    // One driver's devices are distinct, even the tiles of one card.
    const auto platform = [](const DeviceInfo& info) {
        return optional_answer<cl_platform_id>(info, CL_DEVICE_PLATFORM);
    };
    if (a.kind != b.kind || (platform(a) == platform(b) && a.platform == b.platform)) return false;
    if (a.kind == DeviceKind::cpu) return true;
    if (optional_answer<cl_uint>(a, CL_DEVICE_VENDOR_ID) != optional_answer<cl_uint>(b, CL_DEVICE_VENDOR_ID))
        return false;
    const std::optional<cl_uint> bus_a = pci_bus_of(a);
    const std::optional<cl_uint> bus_b = pci_bus_of(b);
    return !bus_a || !bus_b || bus_a == bus_b;
}

}  // namespace pelwave::detail
