#pragma once

#include <algorithm>

#include <pelwave/device.hpp>

// OpenCL's functions without linking to its loader, so that a program also starts on a machine that has none.
namespace pelwave::opencl {

/// From the loader that the program is linked to, or else from libOpenCL.so.1. Throws a device error if there is none.
PELWAVE_API void* find_function(const char* name);

/// Whether the library has looked for OpenCL in this process.
PELWAVE_API bool has_started();

/// Whether this process was forked after OpenCL had started, which no driver survives. The host device still works.
PELWAVE_API bool is_inherited();

template <std::size_t Size>
struct FunctionName {
    // Implicit, so that a literal can be a template's argument.
    constexpr FunctionName(const char (&literal)[Size]) { std::copy_n(literal, Size, text); }
    char text[Size]{};
};

template <typename Signature, FunctionName Name>
struct Function;

/// It is looked up at its first call.
template <typename Result, typename... Parameters, FunctionName Name>
struct Function<Result(Parameters...), Name> {
    Result operator()(Parameters... parameters) const {
        static auto* const function = reinterpret_cast<Result (*)(Parameters...)>(find_function(Name.text));
        return function(parameters...);
    }
};

}  // namespace pelwave::opencl

/// Within a namespace, makes a name such as clFinish stand for the function that is found at run time.
#define PELWAVE_OPENCL_FUNCTION(name) \
    inline constexpr ::pelwave::opencl::Function<decltype(::name), #name> name {}  // NOLINT(bugprone-macro-parentheses)
