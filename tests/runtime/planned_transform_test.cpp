#include "runtime/places.hpp"

namespace pelwave::test {
namespace {

/// Room for the smallest piece of a wavelet with its halo, and not much more.
const Device& cramped_device() {
    static const Device& cramped = *new Device(
        open_device({.limits = {.allocation_bytes = 90'000, .image = {48, 40}}, .specialise_from_pixels = UINT64_MAX}));
    return cramped;
}

void check_planned_wavelet(const Shape& shape, const WaveletOptions& options, Random& random) {
    SCOPED_TRACE(testing::Message() << to_string(shape) << ", " << options.levels << " levels at " << options.origin.x
                                    << ", " << options.origin.y);
    const Device& on = cramped_device();
    const auto any_place = [&] { return static_cast<Place>(random.small(0, place_count - 1)); };
    const HostImage picture = make_picture(shape, Content::noise, random);
    const Subbands whole = forward_wavelet(upload(device(), picture.view()), options);

    std::vector<PlacedPicture> bands;
    std::vector<Output> outputs;
    std::vector<Input> inputs;
    for (const Shape& band : band_shapes(shape, options)) {
        outputs.push_back(bands.emplace_back(on, band, any_place(), random).output());
        inputs.push_back(bands.back().input());
    }
    forward_wavelet(on, PlacedPicture(on, picture, any_place(), random).input(), outputs, options);
    for (int index = 0; index < std::ssize(bands); ++index) {
        const auto orientation = static_cast<Orientation>(index == 0 ? 0 : 1 + (index - 1) % 3);
        EXPECT_TRUE(same_bytes(bands[index].content(),
                               download(whole.band(options.levels - std::max(index - 1, 0) / 3, orientation))))
            << index;
    }
    const PlacedPicture back(on, shape, any_place(), random);
    inverse_wavelet(on, inputs, back.output(), options);
    EXPECT_TRUE(same_bytes(back.content(), download(inverse_wavelet(whole))));
}

TEST(PlannedWavelets, EqualTheWholeBitForBit) {
    Random random(1);
    for (int round = 0; round < 28 && !HasFailure(); ++round) {
        const bool is_reversible = round % 2 == 0;
        const Extent extent{round % 7 == 6 ? random.size(1, 3) : random.size(100, 300),
                            round % 7 == 5 ? random.size(1, 3) : random.size(60, 200)};
        check_planned_wavelet(
            {extent, is_reversible ? Format(SampleType::u8, 3) : r32f},
            {.wavelet = is_reversible ? Wavelet::reversible_5_3 : Wavelet::irreversible_9_7,
             .levels = random.small(1, 7),
             .origin = random.one_in(3) ? Point{} : Point{random.size(0, 40), 4'000'000'000 + random.size(0, 9)},
             .level_shift = is_reversible,
             .colour_transform = is_reversible},
            random);
    }
}

TEST(PlannedWavelets, TakeImagesOfSeveralTilesAndFormatsThatTheKernelsLack) {
    Random random(2);
    for (const auto& [shape, options] : {std::pair(Shape{{400, 200}, bgra8}, WaveletOptions{.levels = 2}),
                                         {Shape{{20, 10}, Format(SampleType::u32)}, WaveletOptions{.levels = 1}}}) {
        const HostImage picture = make_picture(shape, Content::noise, random);
        const Image image =
            upload(shape.format == bgra8
                       ? open_device({.limits = {.allocation_bytes = 120'000}, .specialise_from_pixels = UINT64_MAX})
                       : device(),
                   picture.view());
        const Subbands bands = forward_wavelet(image, options);
        EXPECT_TRUE(same_bytes(download(inverse_wavelet(bands)), picture));
        // Red comes first among the bands.
        if (shape.format != bgra8) continue;
        fill(image, {1, 0, 0, 0});
        EXPECT_EQ(statistics(forward_wavelet(image, options).band(2, Orientation::ll))[0].minimum, 255);
    }
    const HostImage grey({{8, 8}, r8});
    EXPECT_TRUE(
        fails(ErrorKind::argument, "16 bands, not 1", [&] { forward_wavelet(device(), grey.view(), {grey.view()}); }));
}

TEST(SubsampledKernels, ThoseOfLargePicturesGiveTheSameAtOddSizesAndPlaces) {
    Random random(4);
    const Device large = open_device(
        {.teamwork = Teamwork::local_memory, .limits = {.allocation_bytes = 4096}, .specialise_from_pixels = 0});
    for (int round = 0; round < rounds(2, 1); ++round) {
        const VideoFormat format{round == 0 ? Subsampling::yuv420 : Subsampling::yuv422,
                                 ColourMatrix::bt709,
                                 SignalRange::video,
                                 8,
                                 round == 0,
                                 static_cast<ChromaSiting>(round)};
        // Its tiles have 19 rows, so the second starts at an odd one.
        const HostImage rgb = make_picture({{45, 37}, rgb8}, Content::noise, random);
        const VideoFrame expected = rgb_to_video(upload(device(), rgb.view()), format);
        const VideoFrame frame = rgb_to_video(upload(large, rgb.view()), format);
        EXPECT_TRUE(same_bytes(download(frame.chroma()), download(expected.chroma())));
        EXPECT_TRUE(same_bytes(download(video_to_rgb(frame)), download(video_to_rgb(expected))));
    }
}

TEST(PlannedColour, EqualsTheWholeBitForBit) {
    Random random(3);
    const HostImage rgb = make_picture({{301, 33}, rgb8}, Content::noise, random);
    const Image whole = upload(device(), rgb.view());
    const Image tiled = upload(tiny_device(), rgb.view());
    const VideoFrame expected = rgb_to_video(whole);
    const VideoFrame frame = rgb_to_video(tiled);
    EXPECT_GT(frame.chroma().tiles().size(), 1U);
    EXPECT_TRUE(same_bytes(download(frame.luma()), download(expected.luma())));
    EXPECT_TRUE(same_bytes(download(frame.chroma()), download(expected.chroma())));
    const HostImage back(rgb.shape());
    video_to_rgb(tiny_device(), download(frame.luma()).view(), download(frame.chroma()).view(), back.view());
    EXPECT_TRUE(same_bytes(back, download(video_to_rgb(expected))));

    const ColourTransform ict = ColourTransform::irreversible;
    const HostImage v({rgb.shape().extent, r32f});
    const Image unused(tiny_device(), v.shape());
    rgb_to_yuv(tiny_device(), rgb.view(), unused, Image(tiny_device(), v.shape()), v.view(), ict);
    EXPECT_TRUE(same_bytes(v, download(rgb_to_yuv(whole, ict).v)));
}

}  // namespace
}  // namespace pelwave::test
