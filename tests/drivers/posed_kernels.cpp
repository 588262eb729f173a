// The builds and launches of a posed device.

#include "device/opencl.hpp"
#include "drivers/interposing.hpp"

using pelwave::detail::query_text;
using pelwave::test::posing;

namespace {

bool runs_dry() {
    return posing != nullptr && posing->is_dry;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* ids, const char* options,
                      void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
    if (posing == nullptr) return LOADERS(clBuildProgram)(program, count, ids, options, notify, data);
    const pelwave::test::PosingDriver::Build build{query_text(clGetProgramInfo, program, CL_PROGRAM_SOURCE), options};
    {
        const std::lock_guard lock(posing->mutex);
        posing->builds.push_back(build);
    }
    const cl_int status = posing->before_build ? posing->before_build(build) : CL_SUCCESS;
    if (status != CL_SUCCESS || runs_dry()) return status;
    // As the library builds a GPU's kernels for a CPU, whose optimiser takes minutes over them.
    std::string own = options;
    if (const std::size_t at = own.find("-DTEAM_LOCAL_MEMORY");
        at != std::string::npos && posing->real.kind == pelwave::DeviceKind::cpu) {
        own.insert(at, "-cl-opt-disable ");
    }
    return LOADERS(clBuildProgram)(program, count, ids, own.c_str(), notify, data);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id id, cl_program_build_info name, size_t capacity,
                             void* target, size_t* size) {
    if (posing == nullptr) return LOADERS(clGetProgramBuildInfo)(program, id, name, capacity, target, size);
    return pelwave::test::reply("error: the posed compiler refuses", capacity, target, size);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
    if (!runs_dry()) return LOADERS(clCreateKernel)(program, name, status);
    *status = CL_SUCCESS;
    return reinterpret_cast<cl_kernel>(new std::string(name));
}

cl_int clReleaseKernel(cl_kernel kernel) {
    if (!runs_dry()) return LOADERS(clReleaseKernel)(kernel);
    delete reinterpret_cast<std::string*>(kernel);
    return CL_SUCCESS;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
    return runs_dry() ? CL_SUCCESS : LOADERS(clSetKernelArg)(kernel, index, size, value);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id id, cl_kernel_work_group_info name, size_t capacity,
                                void* target, size_t* size) {
    if (posing != nullptr && name == CL_KERNEL_WORK_GROUP_SIZE)
        return pelwave::test::reply_with(posing->opened->largest_group, capacity, target, size);
    if (runs_dry()) return pelwave::test::reply(std::string(capacity, '\0'), capacity, target, size);
    return LOADERS(clGetKernelWorkGroupInfo)(kernel, id, name, capacity, target, size);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset,
                              const size_t* items, const size_t* group, cl_uint waits, const cl_event* wait_list,
                              cl_event* event) {
    if (posing != nullptr) {
        const std::size_t group_items = group[0] * group[1] * group[2];
        if (group_items > posing->opened->largest_group) return CL_INVALID_WORK_GROUP_SIZE;
        const std::string name = runs_dry() ? *reinterpret_cast<const std::string*>(kernel)
                                            : query_text(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
        const std::lock_guard lock(posing->mutex);
        posing->launches[name].push_back(items[0] * items[1] * items[2] / group_items);
        const cl_int status = posing->before_launch ? posing->before_launch() : CL_SUCCESS;
        if (status != CL_SUCCESS || runs_dry()) return status;
    }
    const cl_int status =
        LOADERS(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, items, group, waits, wait_list, event);
    // Under another name, PoCL would not get the order of launches that it needs.
    return posing != nullptr && status == CL_SUCCESS ? clFinish(queue) : status;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                           void* target, cl_uint waits, const cl_event* wait_list, cl_event* event) {
    if (!runs_dry())
        return LOADERS(clEnqueueReadBuffer)(queue, buffer, blocks, offset, size, target, waits, wait_list, event);
    std::memset(target, 0, size);
    return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
