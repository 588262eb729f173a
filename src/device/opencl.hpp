#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "device/opencl_functions.hpp"

namespace pelwave::detail {

template <auto Release>
struct Releaser {
    template <typename Object>
    void operator()(Object* object) const {
        Release(object);
    }
};

template <typename Object, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Object>, Releaser<Release>>;

using OwnedContext = Owned<cl_context, clReleaseContext>;
using OwnedQueue = Owned<cl_command_queue, clReleaseCommandQueue>;
using OwnedMemory = Owned<cl_mem, clReleaseMemObject>;
using OwnedProgram = Owned<cl_program, clReleaseProgram>;
using OwnedKernel = Owned<cl_kernel, clReleaseKernel>;
using OwnedEvent = Owned<cl_event, clReleaseEvent>;

/// Throws unless `status` is success. `action` completes the words "OpenCL could not".
void check(cl_int status, std::string_view action);

/// For a status that may mean other things elsewhere.
[[noreturn]] void fail_for_lack_of_memory(cl_int status, std::string_view action);

/// Calls an OpenCL function whose last parameter receives its status.
template <typename Function, typename... Arguments>
auto create(std::string_view action, Function function, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    const auto result = function(arguments..., &status);
    check(status, action);
    return result;
}

/// Calls one of the clGet…Info functions for a value of fixed size.
template <typename Value, typename Function, typename... Arguments>
Value query(Function function, Arguments... arguments) {
    Value values[1]{};
    check(function(arguments..., sizeof values, values, nullptr), "answer a query");
    return values[0];
}

template <typename Function, typename... Arguments>
std::string query_text(Function function, Arguments... arguments) {
    std::size_t size = 0;
    check(function(arguments..., 0, nullptr, &size), "answer a query");
    std::string text(size, '\0');
    check(function(arguments..., size, text.data(), nullptr), "answer a query");
    text.erase(text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
    return text;
}

}  // namespace pelwave::detail
