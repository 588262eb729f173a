#include "runtime/scarce_driver.hpp"

#include <dlfcn.h>

#include <algorithm>

namespace {

pelwave::test::ScarceDriver* scarce_driver = nullptr;

template <typename Function>
Function* real_function(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

pelwave::test::ScarceDriver::ScarceDriver(std::uint64_t total, std::uint64_t piece)
    : most_in_all(total), most_in_one_piece(piece) {
    scarce_driver = this;
}

pelwave::test::ScarceDriver::~ScarceDriver() {
    scarce_driver = nullptr;
}

// The linker prefers these to the loader's.

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host_ptr, cl_int* errcode_ret) {
    if (scarce_driver != nullptr && scarce_driver->refuses_at_once && (flags & CL_MEM_ALLOC_HOST_PTR) == 0 &&
        scarce_driver->held + size > scarce_driver->most_in_all) {
        ++scarce_driver->refusals;
        *errcode_ret = CL_OUT_OF_RESOURCES;
        return nullptr;
    }
    cl_mem memory = real_function<decltype(clCreateBuffer)>(__func__)(context, flags, size, host_ptr, errcode_ret);
    if (scarce_driver != nullptr && (flags & CL_MEM_ALLOC_HOST_PTR) == 0) {
        scarce_driver->held += scarce_driver->objects[memory] = size;
        scarce_driver->most_held = std::max(scarce_driver->most_held, scarce_driver->held);
    }
    return memory;
}

cl_int clReleaseMemObject(cl_mem memobj) {
    if (scarce_driver != nullptr) {
        if (const auto entry = scarce_driver->objects.extract(memobj)) scarce_driver->held -= entry.mapped();
    }
    return real_function<decltype(clReleaseMemObject)>(__func__)(memobj);
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue command_queue, cl_uint num_mem_objects, const cl_mem* mem_objects,
                                  cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                                  const cl_event* event_wait_list, cl_event* event) {
    if (scarce_driver != nullptr && (scarce_driver->held > scarce_driver->most_in_all ||
                                     scarce_driver->objects[mem_objects[0]] > scarce_driver->most_in_one_piece)) {
        ++scarce_driver->refusals;
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    }
    return real_function<decltype(clEnqueueMigrateMemObjects)>(__func__)(
        command_queue, num_mem_objects, mem_objects, flags, num_events_in_wait_list, event_wait_list, event);
}
