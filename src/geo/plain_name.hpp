#pragma once

#include <string>
#include <string_view>

namespace pelwave::detail {

/// A name from a file, fit for a one-line warning: short, and in printable ASCII.
inline std::string plain_name(std::string_view name) {
    std::string plain(name.substr(0, 80));
    for (char& letter : plain) letter = letter >= ' ' && letter <= '~' ? letter : '?';
    return plain;
}

}  // namespace pelwave::detail
