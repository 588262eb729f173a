#pragma once

#include <dlfcn.h>

#include <cstring>
#include <string_view>

#include "drivers/posing_driver.hpp"

// The linker prefers a test program's OpenCL functions to the loader's, which they reach this way.
#define LOADERS(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace pelwave::test {

inline PosingDriver* posing = nullptr;

/// As the clGet…Info functions do.
inline cl_int reply(std::string_view bytes, std::size_t capacity, void* target, std::size_t* size) {
    if (target != nullptr && capacity < bytes.size()) return CL_INVALID_VALUE;
    if (target != nullptr) std::memcpy(target, bytes.data(), bytes.size());
    if (size != nullptr) *size = bytes.size();
    return CL_SUCCESS;
}

template <typename Value>
cl_int reply_with(const Value& value, std::size_t capacity, void* target, std::size_t* size) {
    const Value values[1]{value};
    return reply({reinterpret_cast<const char*>(values), sizeof values}, capacity, target, size);
}

}  // namespace pelwave::test
