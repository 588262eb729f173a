#include "support/devices.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

std::vector<double> samples_on(const Image& image) {
    return samples_of(download(image).view());
}

std::vector<double> codes_of(const std::vector<float>& rgb, const VideoFormat& format) {
    const VideoFrame frame = rgb_to_video(upload(device(), view(rgb, {1}, 3)), format);
    const std::vector<double> chroma = samples_on(frame.chroma());
    return {samples_on(frame.luma())[0], chroma[0], chroma[1]};
}

TEST(VideoKernels, PrimariesHaveTheCodesOfTheColourBars) {
    using Codes = std::vector<double>;
    EXPECT_EQ(codes_of({1, 0, 0}, {.matrix = ColourMatrix::bt601}), (Codes{81, 90, 240}));
    EXPECT_EQ(codes_of({0, 1, 0}, {.matrix = ColourMatrix::bt601}), (Codes{145, 54, 34}));
    EXPECT_EQ(codes_of({1, 0, 0}, {}), (Codes{63, 102, 240}));
    EXPECT_EQ(codes_of({0, 0, 1}, {.bits = 10}), (Codes{127, 960, 471}));
    EXPECT_EQ(codes_of({1, 0, 0}, {.matrix = ColourMatrix::bt2020, .bits = 10}), (Codes{294, 387, 960}));
    EXPECT_EQ(codes_of({1, 0, 0}, {.matrix = ColourMatrix::bt601, .range = SignalRange::full}), (Codes{76, 85, 255}));
    EXPECT_EQ(codes_of({1, 1, 1}, {.range = SignalRange::full, .bits = 12}), (Codes{4095, 2048, 2048}));
}

/// Linear filters keep a ramp as it is, if both directions agree on where chroma lies.
TEST(VideoKernels, ARampComesBackInEveryFormat) {
    for (int round = 0; round < 72; round += rounds(1, 7)) {
        const VideoFormat format{static_cast<Subsampling>(round % 3),
                                 static_cast<ColourMatrix>(round / 3 % 3),
                                 static_cast<SignalRange>(round / 9 % 2),
                                 12,
                                 round / 18 % 2 == 1,
                                 static_cast<ChromaSiting>(round / 36)};
        const HostImage ramp = make_picture({{11, 9}, Format(SampleType::u8, 3)}, [](auto x, auto y, int c) {
            return static_cast<double>(std::array{20 * x, 25 * y, 200 - 8 * x - 12 * y}.at(c));
        });
        const VideoFrame frame = rgb_to_video(upload(device(), ramp.view(), {.format = bgra8}), format);
        EXPECT_EQ(frame.chroma().shape().format.channels(), format.interleaved_chroma ? 2 : 1);
        const HostImage back = download(video_to_rgb(frame, round % 2 == 0 ? rgb8 : Format()));
        const Box inside = format.subsampling == Subsampling::yuv444 ? Box{0, 0, 11, 9} : Box{2, 1, 7, 6};
        EXPECT_TRUE(agree(ramp.view().crop(inside), back.view().crop(inside))) << round;
    }
}

TEST(VideoKernels, ChromaLiesWhereItsSitingSays) {
    const std::vector<std::uint8_t> nv12_chroma{128, 128, 128, 208};
    for (const auto& [siting, expected] : {std::pair(ChromaSiting::left, std::vector<double>{0, 56, 112, 112}),
                                           {ChromaSiting::centre, {0, 28, 84, 112}}}) {
        const VideoFrame frame(
            device(), {4, 2},
            {.matrix = ColourMatrix::bt601, .range = SignalRange::full, .interleaved_chroma = true, .siting = siting});
        fill(frame.luma(), {0});
        upload(view(nv12_chroma, {2, 1}, 2), frame.chroma());
        EXPECT_EQ(samples_on(video_to_rgb(frame, r8).plane(0).crop({0, 1, 4, 1})), expected);
        EXPECT_EQ(samples_on(video_to_rgb(frame, rgba16f)).back(), 1);
    }
}

TEST(VideoColour, MistakesAreNamed) {
    EXPECT_TRUE(fails(ErrorKind::argument, "8 to 16 bits", [] { VideoFrame(device(), {2, 2}, {.bits = 7}); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "three components", [] { rgb_to_video(Image(device(), {{2, 2}, r8})); }));
}

}  // namespace
}  // namespace pelwave::test
