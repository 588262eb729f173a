#include <pelwave/compare.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "image/conversion.hpp"
#include "image/kernel/pixel_kernel.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// Runs a kernel on two pictures, and joins its results over their components.
class Comparison {
public:
    Comparison(const Device& device, const Input& first, const Input& second)
        : device_(device),
          first_(as_stored(first.picture())),
          second_(as_stored(second.picture())),
          shape_(first.shape()),
          formats_{shape_.format, second.shape().format} {}

    [[nodiscard]] Difference run() const {
        const auto fits_word = [](const Format& format) {
            return !format.is_float() && format.type() != SampleType::i64;
        };
        return std::ranges::all_of(formats_, fits_word) ? in_integers() : in_floats();
    }

private:
    [[nodiscard]] Difference in_integers() const {
        Ranges peak;
        Ranges peak_past_word;
        Sums low_low;
        Sums high_low;
        Sums high_high;
        PixelKernel::built_in(device_, "ops/compare_integers.cl")
            .run({first_, second_, peak, peak_past_word, low_low, high_low, high_high});
        const double past_word = greatest(peak_past_word);
        return summary(past_word >= 0 ? past_word + 0x1p32 : greatest(peak) - INT32_MIN,
                       total(low_low) + 0x1p17 * total(high_low) + 0x1p32 * total(high_high), integer_range());
    }

    [[nodiscard]] Difference in_floats() const {
        // With these, every scaled error from 2^-149 to 2^129 has a normal float for its square.
        constexpr double small_scale = 0x1p90;
        constexpr double large_scale = 0x1p-70;
        Ranges peak;
        Ranges large_peak;
        Ranges magnitude;
        Ranges bits_differ;
        Sums small;
        Sums medium;
        Sums large;
        const std::array<int, 2> is_float{formats_[0].is_float(), formats_[1].is_float()};
        PixelKernel::built_in(device_, "ops/compare_floats.cl")
            .run({first_, second_, peak, large_peak, magnitude, bits_differ, small, medium, large, is_float,
                  small_scale, large_scale});
        const bool has_floats = std::ranges::any_of(formats_, &Format::is_float);
        Difference result = summary(
            std::max(greatest(peak), greatest(large_peak) / large_scale),
            total(small) / (small_scale * small_scale) + total(medium) + total(large) / (large_scale * large_scale),
            has_floats ? greatest(magnitude) : integer_range());
        result.bits_differ = has_floats && formats_[0].type() == formats_[1].type() && greatest(bits_differ) > 0;
        return result;
    }

    [[nodiscard]] double integer_range() const {
        return std::ldexp(1, std::max(formats_[0].bits(), formats_[1].bits())) - 1;
    }

    [[nodiscard]] double greatest(const Ranges& ranges) const {
        const auto of_components = std::span(ranges.values).first(shape_.components());
        return std::ranges::max(of_components, {}, &ValueRange::greatest).greatest;
    }

    [[nodiscard]] double total(const Sums& sums) const {
        return std::accumulate(sums.values.begin(), sums.values.begin() + shape_.components(), 0.0);
    }

    [[nodiscard]] Difference summary(double peak, double sum_of_squares, double range) const {
        if (peak <= 0) return {.psnr = HUGE_VAL};
        const double mean_square = sum_of_squares / (static_cast<double>(shape_.extent.pixels()) * shape_.components());
        return {peak, sum_of_squares, mean_square, 10 * std::log10(range * range / mean_square)};
    }

    const Device& device_;
    Picture first_;
    Picture second_;
    Shape shape_;
    std::array<Format, 2> formats_;
};

}  // namespace

Difference compare(const Device& device, const Input& first, const Input& second) {
    if (first.shape().extent != second.shape().extent || first.shape().components() != second.shape().components()) {
        fail(ErrorKind::argument, "the pictures cannot be compared: one is {}, the other {}", to_string(first.shape()),
             to_string(second.shape()));
    }
    return Comparison(device, first, second).run();
}

}  // namespace pelwave
