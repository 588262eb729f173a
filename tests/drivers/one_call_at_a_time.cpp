// OpenCL must be thread-safe, but Oclgrind is not: two threads that stage a transfer can corrupt its heap. Preloaded
// before it, this library lets one thread in at a time. Oclgrind still runs work-groups in parallel.

#include <dlfcn.h>

#include <mutex>

#include <pelwave/opencl_loader.hpp>

namespace {

/// Oclgrind also calls its own functions.
std::recursive_mutex driver_mutex;

template <typename Signature, pelwave::opencl::FunctionName Name>
struct Locked;

template <typename Result, typename... Parameters, pelwave::opencl::FunctionName Name>
struct Locked<Result(Parameters...), Name> {
    static Result call(Parameters... parameters) {
        static auto* const next = reinterpret_cast<decltype(call)*>(dlsym(RTLD_NEXT, Name.text));
        const std::lock_guard lock(driver_mutex);
        return next(parameters...);
    }
};

}  // namespace

// The library's list of the functions that it calls now defines them. An ifunc needs no list of parameters.
#undef PELWAVE_OPENCL_FUNCTION
// NOLINTBEGIN(bugprone-macro-parentheses)
#define PELWAVE_OPENCL_FUNCTION(name)                 \
    extern "C" decltype(::name)* locked_##name() {    \
        return Locked<decltype(::name), #name>::call; \
    }                                                 \
    extern "C" [[gnu::ifunc("locked_" #name)]] decltype(::name) name
// NOLINTEND(bugprone-macro-parentheses)
#include "device/opencl_functions.hpp"
