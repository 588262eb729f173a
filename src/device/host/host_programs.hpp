#pragma once

#include <span>
#include <string>
#include <string_view>

#include "device/host/work_range.h"

// The kernels that were compiled with the library. src/host_build/ lists and compiles them.
namespace pelwave::detail {

/// A later one needs all that the earlier ones do. Processors other than x86-64 have only the first.
enum class InstructionSet { baseline, avx2, avx512 };

/// Runs some work-items of a kernel. Each argument is given by its address.
using HostEntry = void (*)(const void* const* arguments, const WorkRange* range);

struct HostKernel {
    std::string_view program;
    InstructionSet instruction_set;
    std::string_view name;
    HostEntry entry;
};

/// Sorted by program and instruction set. It is empty in a build without clang.
std::span<const HostKernel> host_kernels();

/// What stands for a program in that table, whatever spaces lie between its defines.
inline std::string host_program_key(std::string_view file, std::string_view defines) {
    std::string key(file);
    std::erase(key += defines, ' ');
    return key;
}

}  // namespace pelwave::detail
