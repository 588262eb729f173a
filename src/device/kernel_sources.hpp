#pragma once

#include <span>
#include <string>
#include <string_view>

namespace pelwave::detail {

struct EmbeddedFile {
    /// The path below src/.
    std::string_view name;
    std::string_view text;
};

/// Defined in a file that the build generates from the kernel sources.
std::span<const EmbeddedFile> embedded_files();

/// An embedded file after the prelude, with each file that it includes put in once. Line numbers stay true.
std::string expanded_source(std::string_view name);

}  // namespace pelwave::detail
