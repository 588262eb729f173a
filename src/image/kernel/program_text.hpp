#pragma once

#include <pelwave/kernel.hpp>

#include "image/kernel/signature.hpp"

namespace pelwave::detail {

/// A picture of a fused kernel that lies in registers: a stage's result, or a later stage's view of one.
struct Link {
    std::string name;
    Shape shape;
    /// The result that it reads, unless it is one.
    std::string writer;
};

/// The kernel's defines and source, with its own line numbers.
std::string authors_text(const KernelOptions& options, const std::string& source);

/// The kernel's defines as a compiler's options.
std::string define_options(const KernelOptions& options);

/// The definitions of a program that takes any formats in buffers, and may read anywhere in its windows.
std::string general_definitions(const Signature& signature);

/// The author's part comes last, so that its macros cannot reach into the accessors.
std::string program_text(const Signature& signature, const std::string& definitions, const std::string& authors_part,
                         std::span<const Link> links = {});

}  // namespace pelwave::detail
