#include "device/cuda_driver.hpp"

#include <dlfcn.h>

#include "support/fail.hpp"

namespace pelwave::detail {

void* cuda::find_function(const char* name) {
    static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
    return library != nullptr ? dlsym(library, name) : nullptr;
}

void cuda::check(int status, const char* name) {
    if (status == success) return;
    const char* text = nullptr;
    try_call("cuGetErrorString", status, &text);
    fail(status == out_of_memory ? ErrorKind::memory : ErrorKind::device, "CUDA's {} failed: {} ({})", name,
         text != nullptr ? text : "an unknown error", status);
}

}  // namespace pelwave::detail
