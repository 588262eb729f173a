// What any OpenCL program pays to start: finds the device of the given name, makes a context and a queue, and ends.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>
#include <cstdio>
#include <string_view>
#include <vector>

namespace {

cl_device_id device_named(std::string_view wanted) {
    cl_uint count = 0;
    clGetPlatformIDs(0, nullptr, &count);
    std::vector<cl_platform_id> platforms(count);
    clGetPlatformIDs(count, platforms.data(), nullptr);
    cl_device_id found = nullptr;
    for (cl_platform_id platform : platforms) {
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
        std::vector<cl_device_id> devices(count);
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr);
        for (cl_device_id device : devices) {
            std::array<char, 1024> name{};
            clGetDeviceInfo(device, CL_DEVICE_NAME, name.size() - 1, name.data(), nullptr);
            if (found == nullptr && std::string_view(name.data()).starts_with(wanted)) found = device;
        }
    }
    return found;
}

}  // namespace

int main(int argc, char** argv) {
    cl_device_id device = argc == 2 ? device_named(argv[1]) : nullptr;
    cl_context context = device != nullptr ? clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr) : nullptr;
    cl_command_queue queue = context != nullptr ? clCreateCommandQueue(context, device, 0, nullptr) : nullptr;
    if (queue == nullptr) {
        std::fputs("open_device NAME: no such device could be opened\n", stderr);
        return 1;
    }
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}
