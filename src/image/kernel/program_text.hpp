#pragma once

#include "image/kernel/pixel_kernel.hpp"

namespace pelwave::detail {

/// The kernel's defines and source, with its own line numbers.
std::string authors_text(const PixelKernel& kernel);

/// The author's part comes last, so that its macros cannot reach into the accessors.
std::string program_text(const Signature& signature, const std::string& definitions, const std::string& authors_part);

}  // namespace pelwave::detail
