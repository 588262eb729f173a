#include <pelwave/statistics.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "image/kernel/pixel_kernel.hpp"
#include "image/shape.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

bool goes_by_numbers(const Format& format) {
    return !format.is_float() && format.type() != SampleType::i64;
}

double value_of(const Format& format, double number) {
    if (format.meaning() == Meaning::normalised) return std::max(number / static_cast<double>(format.maximum()), -1.0);
    return number * format.scale() + format.offset();
}

Statistics summary_of(const ValueRange& range, double sum, double count) {
    const double none = std::nan("");
    if (count == 0) return {0, none, none, none};
    return {static_cast<std::uint64_t>(count), range.least, range.greatest, sum / count};
}

void check_histogram(const HistogramOptions& options, int components) {
    constexpr std::size_t most_bins = std::size_t{1} << 24;
    if (options.bins < 1 || options.bins > most_bins / components) {
        fail(ErrorKind::argument, "a histogram has 1 to {} bins in all components together, not {} in each of {}",
             most_bins, options.bins, components);
    }
    constexpr double largest = std::numeric_limits<float>::max();
    if (const auto& range = options.range;
        range && !(-largest <= range->least && range->least <= range->greatest && range->greatest <= largest)) {
        fail(ErrorKind::argument, "a histogram's range rises and is finite, unlike {} to {}", range->least,
             range->greatest);
    }
}

}  // namespace

std::vector<Statistics> statistics(const Device& device, const Input& picture) {
    const Shape shape = picture.shape();
    const Format& format = shape.format;
    Ranges ranges;
    Sums sums;
    std::vector<Statistics> all(shape.components());
    if (!goes_by_numbers(format)) {
        Sums counts;
        PixelKernel::built_in(device, "ops/float_statistics.cl").run({picture, ranges, sums, counts});
        for (std::size_t c = 0; c < all.size(); ++c)
            all[c] = summary_of(ranges.values[c], sums.values[c], counts.values[c]);
        return all;
    }
    const std::int32_t bias = format.type() == SampleType::u32 ? INT32_MIN : 0;
    const bool has_extra_number = format.meaning() == Meaning::normalised && format.is_signed();
    PixelKernel::built_in(device, "ops/integer_statistics.cl")
        .run({picture, ranges, sums, has_extra_number ? -format.maximum() : INT32_MIN, bias});
    for (std::size_t c = 0; c < all.size(); ++c) {
        all[c] = summary_of(ranges.values[c], sums.values[c], static_cast<double>(shape.extent.pixels()));
        for (double* number : {&all[c].minimum, &all[c].maximum, &all[c].mean})
            *number = value_of(format, *number - bias);
    }
    return all;
}

ValueRange value_range(const Device& device, const Input& picture) {
    ValueRange all{HUGE_VAL, -HUGE_VAL};
    for (const Statistics& component : statistics(device, picture)) {
        all = {std::fmin(all.least, component.minimum), std::fmax(all.greatest, component.maximum)};
    }
    return all.least <= all.greatest ? all : ValueRange{};
}

Histogram histogram(const Device& device, const Input& picture, const HistogramOptions& options) {
    const Shape shape = picture.shape();
    const Format& format = shape.format;
    check_histogram(options, shape.components());
    const auto bins = static_cast<double>(options.bins);
    const ValueRange held{static_cast<double>(format.minimum()), static_cast<double>(format.maximum())};
    Histogram result{options.range ? *options.range
                     : goes_by_numbers(format)
                         ? ValueRange{value_of(format, held.least), value_of(format, held.greatest)}
                         : value_range(device, picture),
                     {}};

    KernelOptions kernel;
    std::array<double, 2> numbers{};
    const ValueRange whole =
        options.range ? ValueRange{std::ceil(result.range.least), std::floor(result.range.greatest)} : held;
    constexpr double widest_exact = 0x1p38;
    if (goes_by_numbers(format) && (!options.range || is_plain_integer(format)) &&
        std::max(-whole.least, whole.greatest) <= widest_exact) {
        numbers = {whole.least, whole.greatest + 1 - whole.least};
        const bool fits_words = numbers[1] * bins < 0x1p32 && format.type() != SampleType::u32;
        kernel.defines[fits_words ? "WORK_IN_INT" : "WORK_IN_LONG"] = "1";
        const bool is_all_bytes = format.type() == SampleType::u8 && numbers == std::array{0.0, 256.0};
        if (is_all_bytes && options.bins == 256 && shape.components() <= 4 && !device.is_host())
            kernel.defines["BINS_HOLD_ALL_BYTES"] = "1";
    }
    const double span = result.range.greatest - result.range.least;
    const std::array values{result.range.least, result.range.greatest,
                            span > 0 ? std::min<double>(2 * bins / span, std::numeric_limits<float>::max()) : 0};

    Counts counts{std::vector<std::uint64_t>(options.bins * shape.components())};
    PixelKernel::built_in(device, "ops/histogram.cl", kernel).run({picture, counts, options.bins, numbers, values});
    for (auto first = counts.values.begin(); first != counts.values.end();
         first += static_cast<std::ptrdiff_t>(options.bins)) {
        result.counts.emplace_back(first, first + static_cast<std::ptrdiff_t>(options.bins));
    }
    return result;
}

}  // namespace pelwave
