#include "device/opencl.hpp"

#include "support/fail.hpp"

namespace pelwave::detail {

void fail_for_lack_of_memory(cl_int status, std::string_view action) {
    fail(ErrorKind::memory,
         "OpenCL could not {}: the device is out of memory; other programs may be holding it (status {})", action,
         status);
}

void check(cl_int status, std::string_view action) {
    const auto raise = [&](ErrorKind kind, std::string_view cause) {
        fail(kind, "OpenCL could not {}: {} (status {})", action, cause, status);
    };
    switch (status) {
        case CL_SUCCESS: return;
        case CL_MEM_OBJECT_ALLOCATION_FAILURE: fail_for_lack_of_memory(status, action);
        case CL_OUT_OF_HOST_MEMORY: return raise(ErrorKind::memory, "the host is out of memory");
        case CL_OUT_OF_RESOURCES: return raise(ErrorKind::device, "the device ran out of resources or faulted");
        case CL_DEVICE_NOT_AVAILABLE: return raise(ErrorKind::device, "the device is busy or switched off");
        case CL_COMPILER_NOT_AVAILABLE: return raise(ErrorKind::device, "the driver has no kernel compiler");
        case CL_INVALID_CONTEXT: return raise(ErrorKind::argument, "the context is not valid here");
        case CL_INVALID_COMMAND_QUEUE: return raise(ErrorKind::device, "the queue is not valid");
        case CL_INVALID_WORK_GROUP_SIZE: return raise(ErrorKind::device, "the device refuses the work-group size");
        default: return raise(ErrorKind::device, "the driver refused the call");
    }
}

}  // namespace pelwave::detail
