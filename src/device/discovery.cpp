#include "device/discovery.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <mutex>
#include <sstream>

#include "device/driver_advice.hpp"
#include "device/opencl.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// Drivers start up while they are listed, and some (PoCL) tell a second thread meanwhile that they have no device.
std::mutex driver_start_up;

/// Khronos's loader cuts its list of drivers up in place, which would hide all but the first from child processes.
class DriverListKeeper {
public:
    DriverListKeeper() = default;
    DriverListKeeper(const DriverListKeeper&) = delete;
    DriverListKeeper& operator=(const DriverListKeeper&) = delete;
    ~DriverListKeeper() {
        if (list_ != nullptr && before_ != list_) std::ranges::copy(before_, list_);
    }

private:
    char* list_ = std::getenv("OCL_ICD_FILENAMES");
    std::string before_ = list_ != nullptr ? list_ : "";
};

/// Calls clGetPlatformIDs or clGetDeviceIDs. A driver that fails offers nothing.
template <typename Id, typename Function, typename... Arguments>
std::vector<Id> listed_by(Function function, Arguments... arguments) {
    if (!has_opencl_loader()) return {};
    const std::lock_guard lock(driver_start_up);
    const DriverListKeeper keeper;
    cl_uint count = 0;
    if (function(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
    std::vector<Id> ids(count);
    if (function(arguments..., count, ids.data(), nullptr) != CL_SUCCESS) return {};
    return ids;
}

/// Empty if the driver does not answer.
template <typename Function, typename Id>
std::string name_or_nothing(Function function, Id id, cl_uint name) {
    try {
        return query_text(function, id, name);
    } catch (const Error&) {
        return {};
    }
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

bool is_before_1_2(const std::string& version) {
    int major = 0;
    int minor = 0;
    return std::sscanf(version.c_str(), "OpenCL%*[ C]%4d.%4d", &major, &minor) == 2 &&
           std::pair(major, minor) < std::pair(1, 2);
}

std::string problem_of(cl_device_id device) {
    for (const cl_device_info name : {CL_DEVICE_VERSION, CL_DEVICE_OPENCL_C_VERSION}) {
        if (const std::string version = query_text(clGetDeviceInfo, device, name); is_before_1_2(version))
            return fmt::format("its driver has {}, and pelwave needs 1.2", version);
    }
    if (query<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_AVAILABLE) == CL_FALSE) return "it is busy or switched off";
    if (query<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE)
        return "its driver has no kernel compiler";
    return {};
}

bool has_unified_memory(cl_device_id device) {
    // Deprecated since OpenCL 2.0, so a driver need not answer.
    cl_bool is_unified = CL_FALSE;
    clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified, nullptr);
    return is_unified != CL_FALSE;
}

DeviceInfo describe_or_excuse(cl_platform_id platform, cl_device_id device) {
    DeviceInfo info;
    try {
        // First, since an old driver may also fail at newer queries.
        info.problem = problem_of(device);
        DeviceInfo whole = describe(device);
        whole.problem = info.problem;
        return whole;
    } catch (const Error& error) {
        if (info.problem.empty()) info.problem = error.what();
    }
    info.name = name_or_nothing(clGetDeviceInfo, device, CL_DEVICE_NAME);
    if (info.name.empty()) info.name = "unnamed device";
    info.platform = name_or_nothing(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
    info.id = device;
    return info;
}

}  // namespace

std::vector<DeviceInfo> offered_devices() {
    std::vector<DeviceInfo> devices;
    for (cl_platform_id platform : listed_by<cl_platform_id>(clGetPlatformIDs)) {
        for (cl_device_id device : listed_by<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL))
            devices.push_back(describe_or_excuse(platform, device));
    }
    return devices;
}

bool has_platform(std::string_view name) {
    return std::ranges::any_of(listed_by<cl_platform_id>(clGetPlatformIDs), [&](cl_platform_id platform) {
        return name_or_nothing(clGetPlatformInfo, platform, CL_PLATFORM_NAME) == name;
    });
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
        .shares_host_memory = kind_of(device) == DeviceKind::cpu || has_unified_memory(device),
    };
}

bool is_llvmpipe(const DeviceInfo& info) {
    return info.kind == DeviceKind::cpu && info.platform == "rusticl";
}

void require_long_loops(const DeviceInfo& info, std::string_view work) {
    if (!is_llvmpipe(info)) return;
    fail(ErrorKind::device,
         "{} would come out wrong on {}, which cuts long loops short; install PoCL (pocl-opencl-icd)", work, info.name);
}

}  // namespace pelwave::detail

namespace pelwave {

bool DeviceInfo::has_extension(std::string_view extension) const {
    return std::find(extensions.begin(), extensions.end(), extension) != extensions.end();
}

std::vector<DeviceInfo> Device::list() {
    if (opencl::is_inherited())
        detail::fail(ErrorKind::device, "this process was forked after OpenCL had started, which no driver survives");
    std::vector<DeviceInfo> devices = detail::offered_devices();
    if (devices.empty()) detail::fail(ErrorKind::device, "no OpenCL device found: {}", detail::no_device_advice());
    return devices;
}

}  // namespace pelwave
