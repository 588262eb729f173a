#pragma once

#include <cstddef>
#include <string_view>

#include <pelwave/export.hpp>

namespace pelwave {

struct CodePoint {
    char32_t value = 0;
    /// 0 if the text does not start with valid UTF-8.
    std::size_t bytes = 0;
};

/// For the text of files, and their names, which may hold any bytes.
PELWAVE_API CodePoint first_code_point(std::string_view utf8);

}  // namespace pelwave
