#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#if __has_include(<Imath/half.h>)
#define IMATH_HALF_NO_LOOKUP_TABLE
#include <Imath/half.h>
#endif

#include "support/devices.hpp"
#include "support/files.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

template <typename To, typename From>
std::vector<To> converted(const std::vector<From>& values, const Format& from, const Format& to) {
    const Extent extent{values.size() / from.channels()};
    std::vector<To> result(extent.width * to.channels());
    const Image image = upload(device(), view(values, extent, from.channels()).as(from), {.format = to});
    download(image, view(result, extent, to.channels()).as(to));
    return result;
}

std::vector<std::uint16_t> every_half() {
    std::vector<std::uint16_t> halves(65536);
    std::iota(halves.begin(), halves.end(), 0);
    return halves;
}

TEST(Halves, AllComeBackFromFloatsBitForBit) {
    const std::vector<std::uint32_t> floats = converted<std::uint32_t>(every_half(), r16f, r32f);
    EXPECT_TRUE(converted<std::uint16_t>(floats, r32f, r16f) == every_half());
    for (const std::uint16_t bits : every_half()) {
        const double value = std::bit_cast<float>(floats[bits]);
        const auto on_host = static_cast<double>(std::bit_cast<Half>(bits));
        ASSERT_TRUE(std::isnan(value) ? std::isnan(on_host) : on_host == value && Half(value).bits == bits) << bits;
    }
}

TEST(Halves, RoundAsInImath) {
#ifdef IMATH_HALF_NO_LOOKUP_TABLE
    // Every float at and beside the middle of two halves, denormal ones too, and NaNs with any payload.
    std::vector<std::uint32_t> floats;
    floats.reserve(3 << 20);
    for (std::uint32_t high = 0; high < 1U << 20; ++high) {
        floats.insert(floats.end(), {(high << 12) - 1, high << 12, (high << 12) + 1});
    }
    const std::vector<std::uint16_t> halves = converted<std::uint16_t>(floats, r32f, r16f);
    for (std::size_t i = 0; i < floats.size(); ++i) {
        const auto value = std::bit_cast<float>(floats[i]);
        if (halves[i] != imath_float_to_half(value) || (!std::isnan(value) && Half(value).bits != halves[i])) {
            FAIL() << "the float with bits " << std::hex << floats[i] << " became " << halves[i];
        }
    }
#else
    NEEDS(false, "Imath's headers");
#endif
}

Format random_format(Random& random, int channels) {
    const Format integer =
        Format::integer(random.one_in(2) ? 8 << random.small(0, 2) : random.small(2, 32), random.one_in(2), channels);
    const std::array formats{integer, integer.normalised(), Format::fixed_point(0.01F, -300, channels),
                             Format(SampleType::f16, channels), Format(SampleType::f32, channels)};
    const Format& format = formats.at(random.size(0, 4));
    return channels >= 3 && random.one_in(3) ? format.blue_first() : format;
}

/// The values that a picture stands for, red first.
std::vector<double> values_of(const HostView& picture, const Format& format) {
    std::vector<double> values = samples_of(picture);
    for (double& value : values)
        value = std::max(value * format.scale() + format.offset(),
                         format.meaning() == Meaning::normalised ? -1 : -HUGE_VAL);
    for (std::size_t i = 0; format.is_blue_first() && i < values.size(); i += format.channels())
        std::swap(values[i], values[i + 2]);
    return values;
}

Format as_met_by(const Format& format, const Format& other) {
    const bool is_plain_integer = !format.is_float() && format.meaning() == Meaning::itself;
    return is_plain_integer && other.meaning() == Meaning::normalised ? format.normalised() : format;
}

void expect_nearest(double wanted, double got, const Format& from, const Format& to) {
    if (to.type() == SampleType::f16 && std::abs(wanted) >= 65520) {
        EXPECT_EQ(got, wanted * HUGE_VAL);
        return;
    }
    double step = to.type() == SampleType::f16 ? std::max(std::abs(wanted) / 1024, 0x1p-24) : 0;
    if (!to.is_float()) {
        const auto value_of = [&](std::int64_t number) {
            return static_cast<double>(number) * to.scale() + to.offset();
        };
        wanted = std::clamp(wanted, value_of(to.minimum()), value_of(to.maximum()));
        if (to.meaning() == Meaning::normalised) wanted = std::max(wanted, -1.0);
        step = to.scale();
    }
    // Only what goes through a float may carry a float's error.
    const bool is_exact = !from.is_float() && !to.is_float() && from.meaning() == to.meaning();
    const double magnitude = std::abs(wanted) + std::abs(from.offset()) + std::abs(to.offset());
    EXPECT_NEAR(got, wanted, step / 2 + magnitude * (is_exact ? 1e-14 : 3e-7));
}

TEST(FormatKernels, EveryValueBecomesTheNearestThatTheTargetHas) {
    Random random(31);
    for (int round = 0; round < rounds(1500, 60) && !HasFailure(); ++round) {
        const int components = random.small(1, 4);
        const Extent extent{random.size(1, 9), random.size(1, 3), random.size(1, 2)};
        const auto random_shape = [&] {
            const int channels = random.one_in(3) ? 1 : components;
            return Shape{extent, random_format(random, channels), components / channels};
        };
        const Shape from = random_shape();
        const Shape to = random_shape();
        SCOPED_TRACE(to_string(from) + " to " + to_string(to));
        const double divisor = random.one_in(2) ? 7 : 2500;
        const HostImage source =
            from.format.is_float()
                ? make_picture(from, [&](auto, auto, int) { return random.small(-3000, 3000) / divisor; })
                : make_picture(from, random.one_in(4) ? Content::extremes : Content::noise, random);
        const HostImage target(to);
        if (round % 2 == 0) {
            download(upload(device(), source.view()), target.view());
        } else {
            const Image image(device(), to);
            upload(source.view(), image);
            download(image, target.view());
        }
        const Format read_as = as_met_by(from.format, to.format);
        const Format written_as = as_met_by(to.format, from.format);
        const std::vector<double> wanted = values_of(source.view(), read_as);
        const std::vector<double> got = values_of(target.view(), written_as);
        for (std::size_t i = 0; i < got.size(); ++i) expect_nearest(wanted[i], got[i], read_as, written_as);
    }
}

TEST(Formats, IntegersRoundToEvenAndSaturate) {
    const std::vector<float> values{0.5F, 1.5F, 2.5F, -7, 300, HUGE_VALF, -HUGE_VALF, std::nanf("")};
    EXPECT_EQ(converted<std::uint8_t>(values, r32f, Format()), (std::vector<std::uint8_t>{0, 2, 2, 0, 255, 255, 0, 0}));
    const std::vector<float> fractions = converted<float>(every_half(), Format(SampleType::u16).normalised(), r32f);
    for (const std::uint16_t number : every_half()) ASSERT_EQ(fractions[number], static_cast<float>(number) / 65535);
}

TEST(Formats, AlphaIsAddedOpaqueOrDropped) {
    const std::vector<std::uint8_t> rgb{1, 2, 3};
    EXPECT_EQ(converted<std::uint8_t>(rgb, Format(SampleType::u8, 3), bgra8),
              (std::vector<std::uint8_t>{3, 2, 1, 255}));
    EXPECT_EQ(converted<float>(std::vector<std::uint8_t>{0, 51, 255, 9}, bgra8, rgb32f),
              (std::vector<float>{1, 0.2F, 0}));
    const Image image(device(), {{1, 1}, bgra8});
    fill(image, {1, 0.2, 0, 1});
    EXPECT_EQ(samples_of(download(image).view()), (std::vector<double>{0, 51, 255, 255}));
}

TEST(Formats, FloatsThatDoNotFitTheBudgetAreStoredAsHalfOrFittedFixedPoint) {
    Random random(1);
    const Device small = Device::best({.memory_budget = 999'999, .cache_folder = ""});
    for (const Extent& extent : {Extent{500, 500}, Extent{250'000}, Extent{50, 50, 100}}) {
        const HostImage floats = make_picture({extent, r32f}, Content::noise, random);
        const HostView source = floats.view().upside_down();
        EXPECT_TRUE(fails(ErrorKind::memory, "available", [&] { upload(small, source); }));
        const ValueRange range = value_range(small, source);
        EXPECT_EQ(range.least, -1000);
        EXPECT_EQ(range.greatest, 1000);
        for (const Format& format : {r16f, Format::fitted_to(range)}) {
            const HostImage back(floats.shape());
            download(upload(small, source, {.format = format}), back.view());
            EXPECT_TRUE(agree(source, back.view(), format.is_float() ? 0 : 0.51 * 2000 / 65535));
        }
    }
}

TEST(FormatKernels, ARangeLeavesOutWhatIsNotFinite) {
    const std::vector<float> values{std::nanf(""), 3, -HUGE_VALF, -2.5F, HUGE_VALF};
    const Image image = upload(device(), view(values, {5}));
    EXPECT_EQ(value_range(image).least, -2.5);
    EXPECT_EQ(value_range(image).greatest, 3);
    EXPECT_EQ(value_range(image.crop({0, 0, 1})).greatest, 0);
    EXPECT_EQ(converted<float>(converted<std::uint16_t>(std::vector{3.0F}, r32f, Format::fitted_to({3, 3})),
                               Format::fitted_to({3, 3}), r32f)[0],
              3);
}

TEST(Formats, MistakesAreNamed) {
    EXPECT_TRUE(fails(ErrorKind::argument, "cannot be normalised", [] { (void)r16f.normalised(); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "positive scale", [] { Format::fixed_point(0, 0); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "from 0 to 1", [] { fill(Image(device(), {{1}, r8}), {255}); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "but the target is", [] {
        copy(Image(device(), {{1}, r8}), Image(device(), {{1}, rgb8}));
    }));
    EXPECT_TRUE(fails(ErrorKind::unsupported, "blue first", [] {
        Encoder(device()).encode(Image(device(), {{4, 4}, bgra8}));
    }));
}

}  // namespace
}  // namespace pelwave::test
