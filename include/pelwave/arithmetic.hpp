#pragma once

#include <pelwave/export.hpp>
#include <pelwave/operand.hpp>

// Arithmetic on the values of two pictures of one size, component by component. It is exact where all three pictures
// are plain integers, and otherwise has a float's precision. Results round and saturate as in `copy`.
namespace pelwave {

enum class Arithmetic { add, subtract, multiply, absolute_difference };

PELWAVE_API void combine(const Device& device, Arithmetic operation, const Input& first, const Input& second,
                         const Output& result);

/// The first picture's format. Fixed point is fitted anew to the range of the result, or becomes floats if it has none.
PELWAVE_API Format combined_format(Arithmetic operation, const Format& first, const Format& second);

/// The result is like the first picture, in that format unless it is given one.
PELWAVE_API Image combine(Arithmetic operation, const Image& first, const Image& second,
                          const std::optional<Format>& format = std::nullopt);
PELWAVE_API Expression combine(Arithmetic operation, const Expression& first, const Input& second,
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

inline Expression add(const Expression& first, const Input& second,
                      const std::optional<Format>& format = std::nullopt) {
    return combine(Arithmetic::add, first, second, format);
}
inline Expression subtract(const Expression& first, const Input& second,
                           const std::optional<Format>& format = std::nullopt) {
    return combine(Arithmetic::subtract, first, second, format);
}
inline Expression multiply(const Expression& first, const Input& second,
                           const std::optional<Format>& format = std::nullopt) {
    return combine(Arithmetic::multiply, first, second, format);
}
inline Expression absolute_difference(const Expression& first, const Input& second,
                                      const std::optional<Format>& format = std::nullopt) {
    return combine(Arithmetic::absolute_difference, first, second, format);
}

/// A value becomes value * gain + offset. Each of the two is one number, or one for each of up to four components.
PELWAVE_API void scale(const Device& device, const Input& source, const Output& target, const std::vector<double>& gain,
                       const std::vector<double>& offset = {0});
PELWAVE_API Expression scale(const Expression& source, const std::vector<double>& gain,
                             const std::vector<double>& offset = {0},
                             const std::optional<Format>& format = std::nullopt);
PELWAVE_API Image scale(const Image& source, const std::vector<double>& gain, const std::vector<double>& offset = {0},
                        const std::optional<Format>& format = std::nullopt);

}  // namespace pelwave
