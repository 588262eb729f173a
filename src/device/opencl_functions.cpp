#include "device/opencl_functions.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <optional>

#include "support/fail.hpp"

namespace pelwave {

namespace {

std::atomic<pid_t> process_with_opencl = 0;

/// What dlsym searches. A program's own loader goes first, since its handles may come to `Device::adopt`.
const std::optional<void*>& loader_handle() {
    static const auto handle = []() -> std::optional<void*> {
        process_with_opencl = getpid();
        if (dlsym(RTLD_DEFAULT, "clGetPlatformIDs") != nullptr) return RTLD_DEFAULT;
        void* const library = dlopen("libOpenCL.so.1", RTLD_NOW);
        return library != nullptr ? std::optional(library) : std::nullopt;
    }();
    return handle;
}

}  // namespace

bool detail::has_opencl_loader() {
    return loader_handle().has_value();
}

bool opencl::has_started() {
    return process_with_opencl != 0;
}

bool opencl::is_inherited() {
    return has_started() && process_with_opencl != getpid();
}

void* opencl::find_function(const char* name) {
    void* const function = loader_handle() ? dlsym(*loader_handle(), name) : nullptr;
    if (function == nullptr) detail::fail(ErrorKind::device, "no OpenCL loader (libOpenCL.so.1) offers {}", name);
    return function;
}

}  // namespace pelwave
