#pragma once

#include <pelwave/kernel.hpp>

#include "image/kernel/signature.hpp"

namespace pelwave::detail {

/// The kernel's defines and source, with its own line numbers.
std::string authors_text(const KernelOptions& options, const std::string& source);

/// The kernel's defines as a compiler's options.
std::string define_options(const KernelOptions& options);

/// The definitions of a program that takes any formats in buffers, and may read anywhere in its windows.
std::string general_definitions(const Signature& signature);

/// The author's part comes last, so that its macros cannot reach into the accessors.
std::string program_text(const Signature& signature, const std::string& definitions, const std::string& authors_part);

}  // namespace pelwave::detail
