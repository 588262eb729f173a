#pragma once

#include <pelwave/export.hpp>
#include <pelwave/operand.hpp>

// Arithmetic on the values of two pictures of one size, component by component. It is exact where all three pictures
// are plain integers, and otherwise has a float's precision. Results round and saturate as in `copy`.
namespace pelwave {

enum class Arithmetic { add, subtract, multiply, absolute_difference };

PELWAVE_API void combine(const Device& device, Arithmetic operation, const Input& first, const Input& second,
                         const Output& result);

/// The result is like the first image, unless it is given a format.
PELWAVE_API Image combine(Arithmetic operation, const Image& first, const Image& second,
                          const std::optional<Format>& format = std::nullopt);

inline Image add(const Image& first, const Image& second, const std::optional<Format>& format = std::nullopt) {
    return combine(Arithmetic::add, first, second, format);
}

inline Image subtract(const Image& first, const Image& second, const std::optional<Format>& format = std::nullopt) {
    return combine(Arithmetic::subtract, first, second, format);
}

inline Image multiply(const Image& first, const Image& second, const std::optional<Format>& format = std::nullopt) {
    return combine(Arithmetic::multiply, first, second, format);
}

inline Image absolute_difference(const Image& first, const Image& second,
                                 const std::optional<Format>& format = std::nullopt) {
    return combine(Arithmetic::absolute_difference, first, second, format);
}

}  // namespace pelwave
