#include "device/discovery.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <iterator>
#include <mutex>
#include <sstream>

#include "device/opencl.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

std::vector<cl_device_id> offered_devices() {
    // Drivers start up inside these calls, and some (PoCL) tell a second thread meanwhile that they have no device.
    static std::mutex start_up;
    const std::lock_guard lock(start_up);

    cl_uint count = 0;
    if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
    std::vector<cl_platform_id> platforms(count);
    check(clGetPlatformIDs(count, platforms.data(), nullptr), "list its platforms");

    std::vector<cl_device_id> devices;
    for (cl_platform_id platform : platforms) {
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS || count == 0) continue;
        devices.resize(devices.size() + count);
        check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, &devices[devices.size() - count], nullptr),
              "list its devices");
    }
    return devices;
}

DeviceKind kind_of(cl_device_id device) {
    const auto type = query<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE);
    if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceKind::gpu;
    if ((type & CL_DEVICE_TYPE_ACCELERATOR) != 0) return DeviceKind::accelerator;
    return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceKind::cpu : DeviceKind::other;
}

DeviceLimits limits_of(cl_device_id device) {
    const auto size = [&](cl_device_info name) { return query<std::size_t>(clGetDeviceInfo, device, name); };
    const auto bytes = [&](cl_device_info name) { return query<cl_ulong>(clGetDeviceInfo, device, name); };
    DeviceLimits limits{
        .memory_bytes = bytes(CL_DEVICE_GLOBAL_MEM_SIZE),
        .allocation_bytes = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .local_memory_bytes = bytes(CL_DEVICE_LOCAL_MEM_SIZE),
        .work_group_size = size(CL_DEVICE_MAX_WORK_GROUP_SIZE),
        .compute_units = query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS),
    };
    if (query<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_IMAGE_SUPPORT) == CL_TRUE) {
        limits.image_2d = {size(CL_DEVICE_IMAGE2D_MAX_WIDTH), size(CL_DEVICE_IMAGE2D_MAX_HEIGHT)};
        limits.image_3d = {size(CL_DEVICE_IMAGE3D_MAX_WIDTH), size(CL_DEVICE_IMAGE3D_MAX_HEIGHT),
                           size(CL_DEVICE_IMAGE3D_MAX_DEPTH)};
        limits.image_layers = size(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
    }
    return limits;
}

bool contains_in_any_case(std::string_view text, std::string_view part) {
    const auto same = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
    return std::search(text.begin(), text.end(), part.begin(), part.end(), same) != text.end();
}

}  // namespace

std::vector<cl_device_id> all_devices() {
    std::vector<cl_device_id> devices = offered_devices();
    if (devices.empty()) {
        fail(ErrorKind::device, "no OpenCL device found: {}",
             Device::hidden_gpu_advice().value_or("install your GPU maker's OpenCL driver, or PoCL to work on the CPU "
                                                  "(Debian and Ubuntu: apt install pocl-opencl-icd)"));
    }
    return devices;
}

DeviceInfo describe(cl_device_id device) {
    const auto text = [&](cl_device_info name) { return query_text(clGetDeviceInfo, device, name); };
    auto* const platform = query<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
    std::istringstream extensions(text(CL_DEVICE_EXTENSIONS));
    return {
        .name = text(CL_DEVICE_NAME),
        .vendor = text(CL_DEVICE_VENDOR),
        .platform = query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME),
        .driver = text(CL_DRIVER_VERSION),
        .language = text(CL_DEVICE_OPENCL_C_VERSION),
        .kind = kind_of(device),
        .limits = limits_of(device),
        .extensions = {std::istream_iterator<std::string>(extensions), std::istream_iterator<std::string>()},
        .id = device,
    };
}

bool has_sub_groups_of_32(cl_device_id device, const DeviceInfo& info) {
    if (!info.has_extension("cl_intel_subgroups") || !info.has_extension("cl_intel_required_subgroup_size"))
        return false;
    // CL_DEVICE_SUB_GROUP_SIZES_INTEL, which older headers lack.
    constexpr cl_device_info sizes_name = 0x4108;
    std::size_t bytes = 0;
    if (clGetDeviceInfo(device, sizes_name, 0, nullptr, &bytes) != CL_SUCCESS) return false;
    std::vector<std::size_t> sizes(bytes / sizeof(std::size_t));
    return clGetDeviceInfo(device, sizes_name, bytes, sizes.data(), nullptr) == CL_SUCCESS &&
           std::ranges::count(sizes, 32) > 0;
}

bool is_llvmpipe(const DeviceInfo& info) {
    return info.kind == DeviceKind::cpu && info.platform == "rusticl";
}

void require_long_loops(const DeviceInfo& info, std::string_view work) {
    if (!is_llvmpipe(info)) return;
    fail(ErrorKind::device,
         "{} would come out wrong on {}, which cuts long loops short; install PoCL (pocl-opencl-icd)", work, info.name);
}

std::size_t best_device(const std::vector<DeviceInfo>& devices) {
    // Makers count compute units differently, but a card with more of them is rarely the integrated one.
    const auto better = [](const DeviceInfo& a, const DeviceInfo& b) {
        if (is_llvmpipe(a) != is_llvmpipe(b)) return is_llvmpipe(b);
        return a.kind != b.kind ? a.kind < b.kind : a.limits.compute_units > b.limits.compute_units;
    };
    return static_cast<std::size_t>(std::min_element(devices.begin(), devices.end(), better) - devices.begin());
}

std::size_t find_device(const std::vector<DeviceInfo>& devices, std::string_view index_or_name) {
    // A larger number is part of a name, such as "4090".
    constexpr std::size_t longest_index = 2;
    std::size_t index = 0;
    const char* const end = index_or_name.data() + index_or_name.size();
    const bool is_index =
        index_or_name.size() <= longest_index && std::from_chars(index_or_name.data(), end, index).ptr == end;
    if (is_index && index < devices.size()) return index;

    std::string choices;
    for (index = 0; index < devices.size(); ++index) {
        const DeviceInfo& device = devices[index];
        if (!is_index && (contains_in_any_case(device.name, index_or_name) ||
                          contains_in_any_case(device.platform, index_or_name))) {
            return index;
        }
        choices += fmt::format("{}{} ({})", index == 0 ? "" : ", ", index, device.name);
    }
    fail(ErrorKind::device, "no OpenCL device matches '{}'; the choices are {}", index_or_name, choices);
}

}  // namespace pelwave::detail

namespace pelwave {

bool DeviceInfo::has_extension(std::string_view extension) const {
    return std::find(extensions.begin(), extensions.end(), extension) != extensions.end();
}

std::vector<DeviceInfo> Device::list() {
    std::vector<DeviceInfo> devices;
    for (cl_device_id device : detail::all_devices()) devices.push_back(detail::describe(device));
    return devices;
}

std::optional<std::string> Device::hidden_gpu_advice() {
    std::error_code ignored;
    if (!std::filesystem::exists("/dev/nvidiactl", ignored)) return std::nullopt;
    for (cl_device_id device : detail::offered_devices()) {
        if (detail::contains_in_any_case(detail::describe(device).vendor, "nvidia")) return std::nullopt;
    }
    return "NVIDIA's driver is here but OpenCL does not list it: write the line libnvidia-opencl.so.1 to "
           "/etc/OpenCL/vendors/nvidia.icd, or to nvidia.icd in a folder that OCL_ICD_VENDORS names";
}

}  // namespace pelwave
