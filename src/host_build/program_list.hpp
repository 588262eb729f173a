#pragma once

#include <string>
#include <vector>

#include "device/host/host_programs.hpp"

namespace pelwave::detail {

struct HostProgram {
    /// What the library asks for.
    std::string key;
    std::string source;
    /// Compiler options.
    std::string defines;
    /// Those of x86-64. Any other processor has one build of every program.
    std::vector<InstructionSet> instruction_sets;
};

/// Every program of the host device.
std::vector<HostProgram> host_program_list();

}  // namespace pelwave::detail
