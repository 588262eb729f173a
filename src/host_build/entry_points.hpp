#pragma once

#include <string>
#include <vector>

namespace pelwave::detail {

struct ProgramWithEntries {
    std::string source;
    std::vector<std::string> kernels;
};

/// Makes each kernel of a preprocessed program a plain function of one work-item, and adds a `HostEntry` that loops
/// over it. The macro ENTRY(kernel) gives that its name.
ProgramWithEntries add_entry_points(std::string_view preprocessed);

}  // namespace pelwave::detail
