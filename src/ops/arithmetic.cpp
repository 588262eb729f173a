#include <pelwave/arithmetic.hpp>

#include <algorithm>
#include <array>

#include "image/conversion.hpp"
#include "image/kernel/pixel_kernel.hpp"
#include "image/shape.hpp"
#include "image/storage/patch.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// Whether the stored numbers can stand in for the values.
bool is_exact(Arithmetic operation, const std::array<Format, 3>& formats) {
    const auto is_like_first = [&](const Format& format) {
        return format.meaning() == Meaning::normalised && !format.is_signed() &&
               format.maximum() == formats[0].maximum();
    };
    return std::ranges::all_of(formats, is_plain_integer) ||
           (operation != Arithmetic::multiply && std::ranges::all_of(formats, is_like_first));
}

KernelOptions options_for(Arithmetic operation, const std::array<Format, 3>& formats) {
    KernelOptions options;
    int index = 0;
    for (const char* name : {"ADD", "SUBTRACT", "MULTIPLY", "ABSOLUTE_DIFFERENCE"}) {
        options.defines[name] = index++ == static_cast<int>(operation) ? "1" : "0";
    }
    if (!is_exact(operation, formats)) return options;
    // By their types, since a sample may break its format's promise of fewer bits.
    const std::size_t first = size_of(formats[0].type());
    const std::size_t second = size_of(formats[1].type());
    const std::size_t bytes = operation == Arithmetic::multiply ? first + second : std::max(first, second);
    options.defines[bytes < 4 ? "WORK_IN_INT" : "WORK_IN_LONG"] = "1";
    return options;
}

}  // namespace

void combine(const Device& device, Arithmetic operation, const Input& first, const Input& second,
             const Output& result) {
    for (const Shape& other : {second.shape(), result.shape()}) {
        if (other.extent != first.shape().extent || other.components() != first.shape().components()) {
            fail(ErrorKind::argument,
                 "arithmetic needs pictures of one size and components, but one is {} and another {}",
                 to_string(first.shape()), to_string(other));
        }
    }
    const std::vector<Picture> pictures = with_common_meaning({first.picture(), second.picture(), result.picture()});
    const std::array formats{shape_of(pictures[0]).format, shape_of(pictures[1]).format, shape_of(pictures[2]).format};
    PixelKernel::built_in(device, "ops/arithmetic.cl", options_for(operation, formats))
        .run({pictures.begin(), pictures.end()});
}

Image combine(Arithmetic operation, const Image& first, const Image& second, const std::optional<Format>& format) {
    Image result = image_like(first, reformatted(first.shape(), format.value_or(first.shape().format)));
    combine(first.device(), operation, first, second, result);
    return result;
}

}  // namespace pelwave
