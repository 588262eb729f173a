#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/places.hpp"

namespace pelwave::test {
namespace {

/// Those whose windows are all buffers, and so share their programs. The accessors' own tests cover the others.
Place buffer_place(Random& random) {
    return std::array{Place::buffer, Place::host, Place::callback}.at(random.size(0, 2));
}

Shape small_shape(const Format& format, Random& random) {
    return {{random.size(1, rounds(120, 20)), random.size(1, rounds(12, 3)), random.size(1, 2)},
            format,
            format.channels() == 1 ? random.small(1, 4) : 1};
}

TEST(ArithmeticKernels, EqualTheirTwinsAndSaturate) {
    Random random(1);
    const std::array formats{Format(),
                             Format(SampleType::i16, 2),
                             Format(SampleType::u32),
                             rgb8,
                             r16f,
                             Format::fixed_point(0.5F, -9000),
                             Format(SampleType::i8).normalised()};
    for (int round = 0; round < rounds(84, 4) && !HasFailure(); ++round) {
        const auto operation = static_cast<Arithmetic>(round % 4);
        const Shape shape = small_shape(formats.at(round % 7), random);
        const HostImage a = make_picture(shape, Content::noise, random);
        const HostImage b = make_picture(shape, random.one_in(3) ? Content::extremes : Content::noise, random);
        Shape result_shape = shape;
        if (shape.format.is_float()) result_shape.format = r32f;
        const PlacedPicture result(tiny_device(), result_shape, buffer_place(random), random);
        combine(tiny_device(), operation, PlacedPicture(tiny_device(), a, buffer_place(random), random).input(),
                b.view(), result.output());
        const auto expected = [&, first = ValueTwin(a.view()), second = ValueTwin(b.view())](auto x, auto y, auto z,
                                                                                             int c) {
            const double p = first.at(x, y, z, c);
            const double q = second.at(x, y, z, c);
            return std::array{p + q, p - q, p * q, std::abs(p - q)}.at(round % 4);
        };
        EXPECT_TRUE(holds(result.content(), expected,
                          shape.format.meaning() == Meaning::itself ? 0 : 1e-3 * shape.format.scale()))
            << round;
    }
}

TEST(Arithmetic, AWiderResultKeepsWhatTheInputsFormatCannot) {
    const Device large = open_device({.specialise_from_pixels = 0});
    const std::vector<std::uint8_t> a(20, 200);
    const std::vector<std::uint8_t> b(20, 250);
    const Image first = upload(large, view(a, {20}));
    const Image second = upload(large, view(b, {20}), {.storage = Storage::packed_4});
    EXPECT_EQ(samples_of(download(add(first, second)).view()), std::vector<double>(20, 255));
    EXPECT_EQ(samples_of(download(subtract(first, second, Format(SampleType::i16))).view()),
              std::vector<double>(20, -50));
    EXPECT_TRUE(fails(ErrorKind::argument, "one size and components", [&] {
        multiply(first, second.crop({0, 0, 3}));
    }));
}

TEST(StatisticsKernels, EqualTheirTwins) {
    Random random(2);
    const std::array formats{Format(SampleType::u32),
                             Format(SampleType::i32, 3),
                             bgra8,
                             Format(SampleType::i8).normalised(),
                             r32f,
                             rgba16f,
                             Format::fixed_point(0.5F, -9)};
    for (int round = 0; round < rounds(42, 5); ++round) {
        Shape shape = small_shape(formats.at(round % 7), random);
        const Device& on = round >= 35 ? device() : tiny_device();
        if (round >= 35 && shape.format.channels() == 1) shape.planes = 6;
        const HostImage picture = make_picture(shape, Content::noise, random);
        const std::vector<Statistics> all =
            statistics(on, PlacedPicture(on, picture, buffer_place(random), random).input());
        ASSERT_EQ(std::ssize(all), shape.components());
        const ValueTwin twin(picture.view());
        for (int c = 0; c < shape.components(); ++c) {
            std::vector<double> values(shape.extent.pixels());
            const Region size = Region::of(shape.extent);
            for (std::int64_t i = 0; i < std::ssize(values); ++i)
                values[i] = twin.at(i % size.x.end, i / size.x.end % size.y.end, i / size.x.end / size.y.end, c);
            EXPECT_EQ(all[c].count, values.size());
            EXPECT_DOUBLE_EQ(all[c].minimum, std::ranges::min(values));
            EXPECT_DOUBLE_EQ(all[c].maximum, std::ranges::max(values));
            const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
            EXPECT_NEAR(all[c].mean, mean, 1e-12 * (1 + all[c].maximum - all[c].minimum));
        }
    }
}

TEST(Statistics, LeaveOutWhatIsNotFinite) {
    const std::vector<float> values{std::nanf(""), HUGE_VALF, 3, -HUGE_VALF, -1, std::nanf("")};
    const std::vector<Statistics> both = statistics(device(), view(values, {3}, 2));
    EXPECT_EQ(both[0].count, 2U);
    EXPECT_EQ(both[0].mean, 1);
    EXPECT_EQ(both[1].count, 0U);
    EXPECT_TRUE(std::isnan(both[1].mean) && std::isnan(both[1].minimum));
}

TEST(HistogramKernels, CountEverySampleInItsBin) {
    Random random(3);
    const std::vector<std::tuple<Format, int, HistogramOptions>> cases{
        {rgb8, 1, {}},
        {Format::integer(12), 6, {.bins = 4096}},
        {Format(SampleType::u32), 1, {.bins = 10}},
        {Format(SampleType::i8), 2, {.bins = 7, .range = ValueRange{-20, 49}}}};
    for (int index = 0; index < rounds(4, 1); ++index) {
        const auto& [format, planes, options] = cases[index];
        const HostImage picture =
            make_picture({{rounds(300, 20) + std::size_t{1}, 3}, format, planes}, Content::noise, random);
        const Histogram result = histogram(device(), picture.view(), options);
        const ValueRange range = options.range.value_or(ValueRange{0, static_cast<double>(format.maximum())});
        std::vector expected(picture.shape().components(), std::vector<std::uint64_t>(options.bins));
        const std::vector<double> samples = samples_of(picture.view());
        for (std::size_t i = 0; i < samples.size(); ++i) {
            if (samples[i] < range.least || samples[i] > range.greatest) continue;
            const double bin =
                (samples[i] - range.least) * static_cast<double>(options.bins) / (range.greatest + 1 - range.least);
            ++expected[i % expected.size()].at(static_cast<std::size_t>(bin));
        }
        EXPECT_EQ(result.counts, expected) << index;
    }
    const std::vector<float> floats{-2, -1.5, 0, 1.99F, 2, std::nanf(""), HUGE_VALF};
    const Histogram result = histogram(device(), view(floats, {7}), {.bins = 4});
    EXPECT_EQ(result.counts[0], (std::vector<std::uint64_t>{2, 0, 1, 2}));
    EXPECT_EQ(result.range.least, -2);
    EXPECT_TRUE(fails(ErrorKind::argument, "bins", [&] { histogram(device(), view(floats, {7}), {.bins = 0}); }));
}

TEST(Operations, AllTakeASmallHalfPicture) {
    const HostImage picture =
        make_picture({{4, 4}, rgb16f}, [](auto x, auto y, int c) { return (x + 2 * y + c) / 16.0; });
    const Image half = upload(device(), picture.view());
    const auto times = [twin = ValueTwin(picture.view())](double factor) {
        return [=](auto x, auto y, auto z, int c) { return factor * twin.at(x, y, z, c); };
    };
    EXPECT_TRUE(holds(download(absolute_difference(half, add(half, add(half, half)))), times(2)));
    EXPECT_TRUE(holds(download(convolve(half, {.down = {0, 3, 0}})), times(3)));
    EXPECT_TRUE(
        holds(download(resample(resample(half, {8, 12}, Filter::nearest), {4, 4}, Filter::area)), times(1), 1e-6));
    EXPECT_TRUE(holds(download(inverse_wavelet(forward_wavelet(half, {.wavelet = Wavelet::irreversible_9_7}))),
                      times(1), 1e-5));
    const ColourTransform ict = ColourTransform::irreversible;
    EXPECT_TRUE(holds(download(yuv_to_rgb(rgb_to_yuv(half, ict), ict, rgb16f)), times(1), 1e-6));
    EXPECT_TRUE(
        holds(download(video_to_rgb(rgb_to_video(half, {.subsampling = Subsampling::yuv444, .bits = 16}), rgb16f)),
              times(1), 1e-4));
    EXPECT_EQ(statistics(half)[2].mean, 6.5 / 16);
    EXPECT_EQ(histogram(half, {.bins = 1}).counts[1][0], 16U);
}

}  // namespace
}  // namespace pelwave::test
