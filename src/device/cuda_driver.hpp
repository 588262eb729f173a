#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

// The little of CUDA's driver API that sharing memory takes. It is opened at run time, so no toolkit is needed.
namespace pelwave::detail::cuda {

using Pointer = std::uint64_t;
using Handle = void*;

constexpr int success = 0;
constexpr int out_of_memory = 2;

/// CU_MEM_LOCATION_TYPE_DEVICE, and the device's ordinal.
struct Location {
    int type = 1;
    int device = 0;
};

/// CUmemAllocationProp, for pinned device memory that can be exported as a file descriptor.
struct AllocationProperties {
    int type = 1;
    int handle_types = 1;
    Location location;
    void* windows_attributes = nullptr;
    std::uint64_t flags = 0;
};

/// CUmemAccessDesc, for reading and writing.
struct Access {
    Location location;
    int flags = 3;
};

/// One side of CUDA_MEMCPY2D, in device memory.
struct CopySide {
    std::size_t x = 0;
    std::size_t y = 0;
    int memory_type = 2;
    void* host = nullptr;
    Pointer device = 0;
    void* array = nullptr;
    std::size_t pitch = 0;
};

struct Copy2d {
    CopySide from;
    CopySide to;
    std::size_t row_bytes;
    std::size_t rows;
};

/// Null if the driver or the function is absent.
void* find_function(const char* name);

/// Returns the status. The arguments must have the very types that the function takes.
template <typename... Arguments>
int try_call(const char* name, Arguments... arguments) {
    constexpr int not_found = 500;
    auto* const function = reinterpret_cast<int (*)(Arguments...)>(find_function(name));
    return function != nullptr ? function(arguments...) : not_found;
}

void check(int status, const char* name);

template <typename... Arguments>
void call(const char* name, Arguments... arguments) {
    check(try_call(name, arguments...), name);
}

/// Makes a context this thread's, and then restores the caller's.
class CurrentContext {
public:
    explicit CurrentContext(Handle context) : is_pushed_(try_call("cuCtxPushCurrent_v2", context) == success) {}
    CurrentContext(const CurrentContext&) = delete;
    CurrentContext& operator=(const CurrentContext&) = delete;
    ~CurrentContext() {
        Handle popped = nullptr;
        if (is_pushed_) try_call("cuCtxPopCurrent_v2", &popped);
    }

private:
    bool is_pushed_;
};

}  // namespace pelwave::detail::cuda
