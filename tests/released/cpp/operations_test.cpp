#include <pelwave/arithmetic.hpp>
#include <pelwave/colour.hpp>
#include <pelwave/filter.hpp>
#include <pelwave/kernel.hpp>
#include <pelwave/statistics.hpp>
#include <pelwave/video_colour.hpp>
#include <pelwave/wavelet.hpp>

#include "common.hpp"

namespace released {
namespace {

Image row_of(const ByteVector& values, int channels = 1) {
    return upload(device(), view(values, {values.size() / channels}, channels));
}

TEST(ReleasedOperations, Arithmetic) {
    const Image first = row_of({200, 3}), second = row_of({100, 5});
    EXPECT_EQ(samples(add(first, second)), (Samples{255, 8}));
    EXPECT_EQ(samples(subtract(first, second)), (Samples{100, 0}));
    EXPECT_EQ(samples(multiply(first, second)), (Samples{255, 15}));
    EXPECT_EQ(samples(absolute_difference(first, second)), (Samples{100, 2}));
    EXPECT_EQ(samples(combine(Arithmetic::add, first, second)), (Samples{255, 8}));

    const Format wide(SampleType::i16);
    EXPECT_EQ(samples(add(first, second, wide)), (Samples{300, 8}));
    EXPECT_EQ(samples(subtract(first, second, wide)), (Samples{100, -2}));
    EXPECT_EQ(samples(multiply(first, second, wide)), (Samples{20000, 15}));
    EXPECT_EQ(samples(absolute_difference(first, second, wide)), (Samples{100, 2}));
    EXPECT_EQ(samples(combine(Arithmetic::multiply, first, second, wide)), (Samples{20000, 15}));

    ByteVector result(2);
    combine(device(), Arithmetic::subtract, second, first, view(result, {2}));
    EXPECT_EQ(result, (ByteVector{0, 2}));
    combine(device(), Arithmetic::absolute_difference, second, first, view(result, {2}));
    EXPECT_EQ(result, (ByteVector{100, 2}));
}

TEST(ReleasedOperations, Filters) {
    const Image steps = row_of({10, 30, 50, 90}), flat = row_of({7, 7, 7, 7});
    EXPECT_EQ(samples(resample(steps, {2}, Filter::area)), (Samples{20, 70}));
    EXPECT_EQ(samples(resample(row_of({1, 2}), {4}, Filter::nearest)), (Samples{1, 1, 2, 2}));
    EXPECT_EQ(samples(resample(steps, {7})), samples(resample(steps, {7}, Filter::lanczos)));
    ByteVector result(4);
    resample(device(), row_of({0, 40}), view(result, {4}), Filter::linear);
    EXPECT_EQ(result, (ByteVector{0, 10, 30, 40}));
    resample(device(), flat.crop({0, 0, 3}), view(result, {4}));
    EXPECT_EQ(result, ByteVector(4, 7));

    const std::vector<float> shift{0, 0, 0, 0, 1};
    const auto shifted = [&](Border border) {
        return samples(convolve(steps, SeparableFilter{.across = shift, .down = {}, .deep = {}, .border = border}));
    };
    EXPECT_EQ(shifted(Border::clamp), (Samples{10, 10, 10, 30}));
    EXPECT_EQ(shifted(Border::zero), (Samples{0, 0, 10, 30}));
    EXPECT_EQ(shifted(Border::mirror), (Samples{30, 10, 10, 30}));
    EXPECT_EQ(shifted(Border::wrap), (Samples{50, 90, 10, 30}));
    convolve(device(), steps, view(result, {4}), {shift});
    EXPECT_EQ(result, (ByteVector{10, 10, 10, 30}));
}

TEST(ReleasedOperations, StatisticsAndHistograms) {
    const Image image = row_of({10, 30, 30, 210});
    const auto fields = [](const Statistics& of) { return std::tuple(of.count, of.minimum, of.maximum, of.mean); };
    const Statistics wanted{.count = 4, .minimum = 10, .maximum = 210, .mean = 70};
    EXPECT_EQ(fields(statistics(image).at(0)), fields(wanted));
    EXPECT_EQ(fields(statistics(device(), image).at(0)), fields(wanted));
    EXPECT_EQ(value_range(image).least, 10);
    EXPECT_EQ(value_range(device(), image).greatest, 210);

    EXPECT_EQ(histogram(image).counts.at(0).at(30), 2U);
    EXPECT_EQ(histogram(device(), image).counts.at(0).size(), 256U);
    const HistogramOptions options{.bins = 2, .range = ValueRange{0, 39}};
    const Histogram halves{.range = {0, 39}, .counts = {{1, 2}}};
    EXPECT_EQ(histogram(image, options).counts, halves.counts);
    EXPECT_EQ(histogram(device(), image, options).range.greatest, halves.range.greatest);
}

TEST(ReleasedOperations, ColourTransforms) {
    using enum ColourTransform;
    const Image rgb = row_of({200, 100, 40}, 3);
    EXPECT_TRUE(yuv_format(rgb.shape().format, irreversible).is_float());
    const YuvPlanes planes = rgb_to_yuv(rgb, reversible);
    EXPECT_EQ(planes.y.shape().format, yuv_format(rgb.shape().format, reversible));
    EXPECT_EQ((Samples{samples(planes.y)[0], samples(planes.u)[0], samples(planes.v)[0]}), (Samples{110, -60, 100}));
    EXPECT_EQ(samples(yuv_to_rgb({.y = planes.y, .u = planes.u, .v = planes.v}, reversible, rgb.shape().format)),
              samples(rgb));

    std::vector<float> y(1), u(1), v(1);
    rgb_to_yuv(device(), rgb, view(y, {1}), view(u, {1}), view(v, {1}), irreversible);
    EXPECT_NEAR(y[0], 0.299 * 200 + 0.587 * 100 + 0.114 * 40, 0.01);
    ByteVector back(3);
    yuv_to_rgb(device(), view(y, {1}), view(u, {1}), view(v, {1}), view(back, {1}, 3), irreversible);
    EXPECT_EQ(back, (ByteVector{200, 100, 40}));
}

TEST(ReleasedOperations, VideoColour) {
    EXPECT_TRUE(all_differ(ColourMatrix::bt601, ColourMatrix::bt709, ColourMatrix::bt2020));
    EXPECT_TRUE(all_differ(SignalRange::video, SignalRange::full));
    EXPECT_TRUE(all_differ(Subsampling::yuv444, Subsampling::yuv422, Subsampling::yuv420));
    EXPECT_TRUE(all_differ(ChromaSiting::left, ChromaSiting::centre));
    const Image red(device(), {{4, 2}, rgb8});
    fill(red, {1, 0, 0});

    const VideoFrame usual = rgb_to_video(red);
    EXPECT_EQ(samples(usual.luma()), Samples(8, 63));
    EXPECT_EQ(samples(usual.chroma()), (Samples{102, 240, 102, 240}));
    EXPECT_LE(peak_error(samples(video_to_rgb(usual)), samples(red)), 1);
    const VideoFrame twin(device(), {4, 2});
    const Image back(device(), red.shape());
    rgb_to_video(device(), red, twin.luma(), twin.chroma());
    video_to_rgb(device(), twin.luma(), twin.chroma(), back);
    EXPECT_EQ(samples(back), samples(video_to_rgb(usual, rgb8)));

    const VideoFormat jpeg{.subsampling = Subsampling::yuv420,
                           .matrix = ColourMatrix::bt601,
                           .range = SignalRange::full,
                           .bits = 8,
                           .interleaved_chroma = true,
                           .siting = ChromaSiting::centre};
    const VideoFrame frame(device(), {4, 2}, jpeg, {.storage = Storage::buffer});
    EXPECT_EQ(frame.format().matrix, jpeg.matrix);
    EXPECT_EQ(frame.luma().shape(), jpeg.luma_shape({4, 2}));
    EXPECT_EQ(frame.chroma().shape(), jpeg.chroma_shape({4, 2}));
    rgb_to_video(device(), red, frame.luma(), frame.chroma(), jpeg);
    EXPECT_EQ(samples(frame.luma()), Samples(8, 76));
    EXPECT_EQ(samples(frame.chroma()), samples(rgb_to_video(red, jpeg).chroma()));
    video_to_rgb(device(), frame.luma(), frame.chroma(), back, jpeg);
    EXPECT_LE(peak_error(samples(back), samples(red)), 1);
}

TEST(ReleasedOperations, Wavelets) {
    using enum Orientation;
    const WaveletOptions options{
        .wavelet = Wavelet::reversible_5_3, .levels = 1, .origin = {}, .level_shift = false, .colour_transform = false};
    EXPECT_NE(options, (WaveletOptions{.wavelet = Wavelet::irreversible_9_7, .levels = 1}));
    const ByteVector columns{10, 30, 10, 30};
    const Subbands small = forward_wavelet(upload(device(), view(columns, {2, 2})), options);
    EXPECT_EQ(small.options(), options);
    Samples coefficients;
    for (const Orientation band : {ll, hl, lh, hh}) coefficients.push_back(samples(small.band(1, band)).at(0));
    EXPECT_EQ(coefficients, (Samples{20, 20, 0, 0}));

    const Image image = upload(device(), ramp(grey_shape).view());
    const Subbands subbands = forward_wavelet(image);
    EXPECT_EQ(subbands.picture_shape(), grey_shape);
    EXPECT_EQ(samples(inverse_wavelet(subbands)), samples(image));

    const auto round_trip = [&](const auto&... chosen) {
        std::vector<Image> bands;
        for (const Shape& shape : band_shapes(grey_shape, chosen...)) bands.emplace_back(device(), shape);
        forward_wavelet(device(), image, std::vector<Output>(bands.begin(), bands.end()), chosen...);
        const HostImage back = blank(grey_shape);
        inverse_wavelet(device(), std::vector<Input>(bands.begin(), bands.end()), back.view(), chosen...);
        EXPECT_EQ(samples(back), samples(image));
        return bands.size();
    };
    EXPECT_EQ(round_trip(options), 4U);
    EXPECT_EQ(round_trip(WaveletOptions{.levels = 2}), 7U);
    EXPECT_EQ(band_shapes(grey_shape).size(), 16U);
    static_assert(requires { forward_wavelet(device(), image, std::vector<Output>()); });
    static_assert(requires { inverse_wavelet(device(), std::vector<Input>(), image); });
}

TEST(ReleasedKernels, TakePicturesNumbersAndTables) {
    const Image image = row_of({1, 2, 3, 4});
    const KernelOptions options{.halo = 1,
                                .footprint = {},
                                .border = Border::wrap,
                                .pixels_per_call = 1,
                                .format = r32f,
                                .defines = {{"STEP", "1"}},
                                .name = "mix",
                                .check_reads = true};
    const Kernel kernel(device(), R"(
        PIXEL_KERNEL void next(Position at, INPUT(a), OUTPUT(b), float gain, __constant float* table) {
            write(b, gain * read(a, at.x + STEP, at.y) + table[1]);
        })",
                        options);
    const std::vector<float> table{0, 0.5};
    const Samples wanted{4.5, 6.5, 8.5, 2.5};
    EXPECT_EQ(samples(kernel(image, 2, table)), wanted);
    EXPECT_EQ(samples(kernel.run_into_new_image({Input(image), 2.0F, table})), wanted);
    std::vector<float> result(4);
    kernel.run({image, Output(view(result, {4})), 2, table});
    EXPECT_EQ(Samples(result.begin(), result.end()), wanted);

    const Footprint wider = [](const Region& outputs, std::size_t) {
        return Region{outputs.x.widened(1), outputs.y, outputs.z};
    };
    kernel.run({image, view(result, {4}), 4, table}, wider);
    EXPECT_EQ(result[0], 8.5);

    const Argument number = 3;
    const Argument::Value& value = number.value();
    EXPECT_EQ(std::get<Argument::Numbers>(value).at(0), 3);
}

TEST(ReleasedKernels, Reduce) {
    const Kernel kernel(device(), R"(
        PIXEL_KERNEL void reduce(Position at, INPUT(a), SUM(sum), RANGE(range), COUNTS(odd)) {
            sum_add(sum, read(a, at.x, at.y));
            range_add(range, read(a, at.x, at.y));
            count_add(odd, read_int(a, at.x, at.y).x & 1);
        })");
    Sums sums{.values = {}};
    Ranges ranges{.values = {}};
    Counts counts{.values = {0, 0}};
    kernel.run({row_of({1, 2, 3, 5}), sums, ranges, counts});
    EXPECT_EQ(sums.values.at(0), 11);
    EXPECT_EQ(std::pair(ranges.values.at(0).least, ranges.values.at(0).greatest), std::pair(1.0, 5.0));
    EXPECT_EQ(counts.values, (std::vector<std::uint64_t>{1, 3}));
}

}  // namespace
}  // namespace released
