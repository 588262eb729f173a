#pragma once

#include <string>

namespace pelwave::cli {

/// A message of the library, with the command's flags in place of the options that its advice names.
std::string with_flags(std::string message);

}  // namespace pelwave::cli
