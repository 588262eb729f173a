#pragma once

#include "destination.hpp"

namespace pelwave::cli {

/// OUT for a command that writes JPEG 2000. It sets the options' coder and container from the name, --to and --coder.
Destination coded_destination(const Files& files, const std::string& to, const std::string& coder,
                              EncodeOptions& options);

}  // namespace pelwave::cli
