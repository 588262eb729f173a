#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "runtime/places.hpp"

namespace pelwave::test {
namespace {

/// For finite samples.
Difference plain_difference(const HostImage& first, const HostImage& second) {
    const std::vector<double> a = samples_of(first.view());
    const std::vector<double> b = samples_of(second.view());
    Difference result;
    long double squares = 0;
    double range = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        const long double error = std::abs(a[i] - b[i]);
        result.peak = std::max(result.peak, static_cast<double>(error));
        squares += error * error;
        range = std::max({range, std::abs(a[i]), std::abs(b[i])});
    }
    if (const Format& p = first.shape().format, &q = second.shape().format; !p.is_float() && !q.is_float())
        range = std::ldexp(1, std::max(p.bits(), q.bits())) - 1;
    result.sum_of_squares = static_cast<double>(squares);
    result.mean_square = result.sum_of_squares / static_cast<double>(a.size());
    result.psnr = 10 * std::log10(range * range / result.mean_square);
    return result;
}

template <typename First, typename Second>
Difference compare_samples(const std::vector<First>& a, const std::vector<Second>& b) {
    return compare(device(), view(a, {a.size()}), view(b, {b.size()}));
}

TEST(CompareKernels, EqualTheirTwinInAnyMixOfFormats) {
    // The results alone are too large for an allocation of `tiny_device()`.
    const Device small = open_device({.limits = {.allocation_bytes = 16384}, .specialise_from_pixels = UINT64_MAX});
    Random random(1);
    const std::array formats{
        Format(), r32f, Format(SampleType::u32), Format(SampleType::i32), Format::integer(12), Format(SampleType::i16),
        r8,       r16f};
    for (int round = 0; round < rounds(64, 3) && !HasFailure(); ++round) {
        const Extent extent{random.size(8, rounds(250, 20)), random.size(1, rounds(12, 3)), random.size(1, 2)};
        const int components = random.small(1, 6);
        const auto draw = [&](const Format& format) {
            const bool is_planar = components > 4 || format == r8 || random.one_in(2);
            const Shape shape = is_planar ? Shape{extent, format, components}
                                          : Shape{extent, Format(format.type(), components, format.bits())};
            return make_picture(shape, random.one_in(3) ? Content::extremes : Content::noise, random);
        };
        const HostImage a = draw(formats.at(round % 8));
        const HostImage b = draw(formats.at(round / 8));
        const Place place = std::array{Place::buffer, Place::host, Place::callback}.at(round % 3);
        const Difference actual = compare(small, PlacedPicture(small, a, place, random).input(), b.view());
        const Difference expected = plain_difference(a, b);
        const bool has_floats = a.shape().format.is_float() || b.shape().format.is_float();
        const double precision = has_floats ? 3e-7 : 1e-15;
        SCOPED_TRACE(to_string(a.shape()) + " and " + to_string(b.shape()));
        EXPECT_NEAR(actual.peak, expected.peak, has_floats ? precision * expected.peak : 0);
        EXPECT_NEAR(actual.sum_of_squares, expected.sum_of_squares, precision * expected.sum_of_squares);
        EXPECT_NEAR(actual.mean_square, expected.mean_square, precision * expected.mean_square);
        EXPECT_NEAR(actual.psnr, expected.psnr, 1e-5);
    }
}

TEST(Compare, LargePicturesOfExtremeWordsAreExact) {
    const Difference result = compare_samples(std::vector(1 << 17, UINT32_MAX), std::vector(1 << 17, INT32_MIN));
    constexpr double error = 0x1p32 + 0x1p31 - 1;
    EXPECT_EQ(result.peak, error);
    EXPECT_DOUBLE_EQ(result.mean_square, error * error);
}

TEST(Compare, FloatsNeitherOverflowNorUnderflow) {
    constexpr float largest = std::numeric_limits<float>::max();
    for (const float value : {largest, 0x1p49F, 0x1p-51F, 0x1p-52F, std::numeric_limits<float>::min()}) {
        const Difference result = compare_samples(std::vector{value, 0.F}, std::vector{-value, 0.F});
        EXPECT_EQ(result.peak, 2.0 * value);
        EXPECT_NEAR(result.sum_of_squares / (4.0 * value * value), 1, 1e-7) << value;
    }
    EXPECT_EQ(compare_samples(std::vector{(1 << 24) + 1}, std::vector{0x1p24F}).peak, 1);
    EXPECT_EQ(compare_samples(std::vector{INT64_MAX}, std::vector{INT64_MAX - 3}).peak, 3);
}

TEST(Compare, NansZerosAndInfinities) {
    using Floats = std::vector<float>;
    const float nan = std::nanf("");
    const Difference same = compare_samples(Floats{nan, HUGE_VALF, 0}, Floats{nan, HUGE_VALF, 0});
    EXPECT_TRUE(same.peak == 0 && same.sum_of_squares == 0 && same.psnr == HUGE_VAL && !same.bits_differ);
    for (const Floats& other : {Floats{nan, -0.F}, Floats{std::bit_cast<float>(0x7FC00001), 0}}) {
        const Difference equal = compare_samples(Floats{nan, 0}, other);
        EXPECT_TRUE(equal.peak == 0 && equal.bits_differ);
    }
    EXPECT_FALSE(compare_samples(Floats{1}, std::vector{1}).bits_differ);
    for (const float other : {nan, 1.F, -HUGE_VALF}) {
        const Difference apart = compare_samples(Floats{HUGE_VALF, 2}, Floats{other, 2});
        EXPECT_TRUE(apart.peak == HUGE_VAL && apart.mean_square == HUGE_VAL && apart.psnr == -HUGE_VAL) << other;
    }
    EXPECT_NEAR(compare_samples(Floats{HUGE_VALF, 10}, Floats{HUGE_VALF, 9}).psnr, 10 * std::log10(200), 1e-9);
}

TEST(Compare, RedMeetsRedAndShapesMustAgree) {
    const std::vector<std::uint8_t> rgba{1, 2, 3, 4};
    const std::vector<std::uint8_t> bgra{3, 2, 1, 4};
    EXPECT_EQ(compare(device(), view(rgba, {1}, 4), view(bgra, {1}, 4).as(bgra8)).peak, 0);
    EXPECT_TRUE(fails(ErrorKind::argument, "cannot be compared",
                      [&] { compare(device(), view(rgba, {1}, 4), view(rgba, {4})); }));
}

}  // namespace
}  // namespace pelwave::test
