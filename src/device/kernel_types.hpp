#pragma once

#include <array>
#include <string_view>

#include <pelwave/format.hpp>

namespace pelwave::detail {

/// The name of a sample type in OpenCL C.
constexpr std::string_view kernel_type(SampleType type) {
    constexpr std::array<std::string_view, 9> names{"uchar", "char", "ushort", "short", "uint",
                                                    "int",   "long", "half",   "float"};
    return names.at(static_cast<std::size_t>(type));
}

}  // namespace pelwave::detail
