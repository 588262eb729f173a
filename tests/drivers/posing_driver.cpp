// The posed platforms and devices. A device's id is its address, and a platform's is that of its first device.

#include "drivers/posing_driver.hpp"

#include <algorithm>

#include "drivers/interposing.hpp"

using pelwave::test::PosedDevice;
using pelwave::test::posing;

namespace {

const PosedDevice& posed_by(cl_device_id id) {
    return id == posing->real.id ? *posing->opened : *reinterpret_cast<const PosedDevice*>(id);
}

cl_platform_id platform_of(const PosedDevice& device) {
    return reinterpret_cast<cl_platform_id>(
        &*std::ranges::find(posing->devices, device.platform, &PosedDevice::platform));
}

template <typename Id>
cl_int hand_out(const std::vector<Id>& ids, cl_uint capacity, Id* target, cl_uint* count) {
    std::copy_n(ids.begin(), std::min<std::size_t>(capacity, ids.size()), target);
    if (count != nullptr) *count = static_cast<cl_uint>(ids.size());
    return CL_SUCCESS;
}

}  // namespace

pelwave::test::PosingDriver::PosingDriver(std::vector<PosedDevice> posed)
    : real(Device::best().info()), devices(std::move(posed)) {
    posing = this;
}

pelwave::test::PosingDriver::~PosingDriver() {
    posing = nullptr;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id* target, cl_uint* count) {
    if (posing == nullptr) return LOADERS(clGetPlatformIDs)(capacity, target, count);
    std::vector<cl_platform_id> ids;
    for (const PosedDevice& device : posing->devices) {
        if (std::ranges::count(ids, platform_of(device)) == 0) ids.push_back(platform_of(device));
    }
    return hand_out(ids, capacity, target, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void* target, size_t* size) {
    if (posing == nullptr) return LOADERS(clGetPlatformInfo)(platform, name, capacity, target, size);
    if (name != CL_PLATFORM_NAME) return CL_INVALID_VALUE;
    return pelwave::test::reply(reinterpret_cast<const PosedDevice*>(platform)->platform + '\0', capacity, target,
                                size);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* target,
                      cl_uint* count) {
    if (posing == nullptr) return LOADERS(clGetDeviceIDs)(platform, type, capacity, target, count);
    std::vector<cl_device_id> ids;
    for (PosedDevice& device : posing->devices) {
        if (platform_of(device) != platform) continue;
        if (target != nullptr && device.listing_status != CL_SUCCESS) return device.listing_status;
        ids.push_back(reinterpret_cast<cl_device_id>(&device));
    }
    return hand_out(ids, capacity, target, count);
}

cl_int clGetDeviceInfo(cl_device_id id, cl_device_info name, size_t capacity, void* target, size_t* size) {
    if (posing == nullptr) return LOADERS(clGetDeviceInfo)(id, name, capacity, target, size);
    const PosedDevice& device = posed_by(id);
    if (device.failing_queries.contains(name)) return CL_OUT_OF_RESOURCES;
    if (name == CL_DEVICE_PLATFORM) return pelwave::test::reply_with(platform_of(device), capacity, target, size);
    if (device.answers.contains(name)) return pelwave::test::reply(device.answers.at(name), capacity, target, size);
    return LOADERS(clGetDeviceInfo)(posing->real.id, name, capacity, target, size);
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* ids,
                           void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
    if (posing != nullptr) {
        posing->opened = &posed_by(ids[0]);
        *status = posing->opened->opening_status;
        if (*status != CL_SUCCESS) return nullptr;
        ids = &posing->real.id;
    }
    return LOADERS(clCreateContext)(properties, count, ids, notify, data, status);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id id, cl_command_queue_properties properties,
                                      cl_int* status) {
    return LOADERS(clCreateCommandQueue)(context, posing != nullptr ? posing->real.id : id, properties, status);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
