#pragma once

#include <string_view>

#include <fmt/core.h>

#include <pelwave/error.hpp>

namespace pelwave::detail {

template <typename... Arguments>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Arguments...> message, Arguments&&... arguments) {
    throw Error(kind, fmt::format(message, std::forward<Arguments>(arguments)...));
}

[[noreturn]] inline void fail_for_file(std::string_view action, std::error_code cause) {
    throw Error(ErrorKind::file, fmt::format("cannot {}: {}", action, cause.message()), cause);
}

/// Whether the bytes are at fault, and not the caller or the machine.
inline bool is_damage(const Error& error) {
    return error.kind() == ErrorKind::corrupt || error.kind() == ErrorKind::cut_short;
}

}  // namespace pelwave::detail
