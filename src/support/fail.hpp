#pragma once

#include <fmt/core.h>

#include <pelwave/error.hpp>

namespace pelwave::detail {

template <typename... Arguments>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Arguments...> message, Arguments&&... arguments) {
    throw Error(kind, fmt::format(message, std::forward<Arguments>(arguments)...));
}

}  // namespace pelwave::detail
