#pragma once

#include <set>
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

/// Puts a program together from embedded files. Line numbers stay true.
class SourceBuilder {
public:
    /// Adds an embedded file and those that it includes: each only once, unless its name ends in _template.cl.
    SourceBuilder& include(std::string_view name);
    SourceBuilder& append(std::string_view text);

    [[nodiscard]] const std::string& text() const { return text_; }

private:
    std::set<std::string_view> seen_;
    std::string text_;
};

/// An embedded file after the prelude.
std::string expanded_source(std::string_view name);

}  // namespace pelwave::detail
