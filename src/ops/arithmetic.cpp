#include <pelwave/arithmetic.hpp>

#include <algorithm>
#include <array>

#include "image/conversion.hpp"
#include "image/kernel/pixel_kernel.hpp"
#include "image/shape.hpp"
#include "image/storage/patch.hpp"
#include "ops/separable.hpp"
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

ValueRange range_of(const Format& format) {
    const auto value = [&](std::int64_t number) {
        return static_cast<double>(number) * format.scale() + format.offset();
    };
    return {value(format.minimum()), value(format.maximum())};
}

Shape combined_shape(Arithmetic operation, const Shape& first, const Shape& second,
                     const std::optional<Format>& format) {
    return reformatted(first, format ? *format : combined_format(operation, first.format, second.format));
}

std::vector<double> for_four_components(std::vector<double> numbers, const Shape& shape) {
    if (numbers.size() != 1 && (std::ssize(numbers) != shape.components() || numbers.size() > 4)) {
        fail(ErrorKind::argument,
             "a gain or an offset is one number, or one for each of up to four components, not {} for {}",
             numbers.size(), to_string(shape));
    }
    numbers.resize(4, double{numbers[0]});
    return numbers;
}

}  // namespace

Format combined_format(Arithmetic operation, const Format& first, const Format& second) {
    if (first.meaning() != Meaning::fixed_point) return first;
    if (second.is_float()) return Format(SampleType::f32, first.channels());
    const auto [a0, a1] = range_of(first);
    const auto [b0, b1] = range_of(second);
    const auto [least, greatest] = operation == Arithmetic::add        ? std::minmax({a0 + b0, a1 + b1})
                                   : operation == Arithmetic::subtract ? std::minmax({a0 - b1, a1 - b0})
                                   : operation == Arithmetic::multiply
                                       ? std::minmax({a0 * b0, a0 * b1, a1 * b0, a1 * b1})
                                       : std::minmax({0.0, std::max(a1 - b0, b1 - a0)});
    return Format::fitted_to({least, greatest}, first.channels());
}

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
    Job job = PixelKernel::built_in(device, "ops/arithmetic.cl", options_for(operation, formats))
                  .job({pictures.begin(), pictures.end()});
    job.name = std::array{"add", "subtract", "multiply", "absolute_difference"}.at(static_cast<std::size_t>(operation));
    run_job(device, std::move(job));
}

Image combine(Arithmetic operation, const Image& first, const Image& second, const std::optional<Format>& format) {
    Image result = image_like(first, combined_shape(operation, first.shape(), second.shape(), format));
    combine(first.device(), operation, first, second, result);
    return result;
}

Expression combine(Arithmetic operation, const Expression& first, const Input& second,
                   const std::optional<Format>& format) {
    return deferred(first.device(), combined_shape(operation, first.shape(), second.shape(), format),
                    [&](const Output& result) { combine(first.device(), operation, first, second, result); });
}

void scale(const Device& device, const Input& source, const Output& target, const std::vector<double>& gain,
           const std::vector<double>& offset) {
    check_same_components(source.shape(), target.shape());
    check_convertible(source.shape(), target.shape());
    const std::vector<Picture> both = with_common_meaning({source.picture(), target.picture()});
    PixelKernel::built_in(device, "ops/scale.cl")
        .run(
            {both[0], both[1], for_four_components(gain, source.shape()), for_four_components(offset, source.shape())});
}

Expression scale(const Expression& source, const std::vector<double>& gain, const std::vector<double>& offset,
                 const std::optional<Format>& format) {
    return deferred(source.device(), reformatted(source.shape(), format.value_or(source.shape().format)),
                    [&](const Output& target) { scale(source.device(), source, target, gain, offset); });
}

Image scale(const Image& source, const std::vector<double>& gain, const std::vector<double>& offset,
            const std::optional<Format>& format) {
    return scale(lazy(source), gain, offset, format).evaluate(source.view().grid->options);
}

}  // namespace pelwave
