#include <cmath>

#include <fmt/core.h>

#include "ops/level_batch.hpp"
#include "support/devices.hpp"
#include "support/pictures.hpp"
#include "support/reference_transforms.hpp"

namespace pelwave::test {
namespace {

void expect_plane(const Plane& expected, const Image& actual, double tolerance) {
    ASSERT_EQ(actual.shape().extent, expected.extent);
    const std::vector<double> samples = samples_of(download(actual).view());
    for (std::size_t i = 0; i < samples.size(); ++i) ASSERT_NEAR(samples[i], expected.samples[i], tolerance) << i;
}

void check_wavelet(const Device& on, const HostImage& picture, const WaveletOptions& options) {
    const Format& format = picture.shape().format;
    SCOPED_TRACE(fmt::format("{} at ({}, {}), {} levels, teamwork {}", to_string(picture.shape()), options.origin.x,
                             options.origin.y, options.levels, static_cast<int>(on.teamwork())));
    const double range = format.is_float() ? 2000 : std::ldexp(1, format.bits());
    const double tolerance = options.wavelet == Wavelet::reversible_5_3 ? 0 : 2e-5 * range;
    const Subbands bands = forward_wavelet(upload(on, picture.view()), options);
    int component = 0;
    for (Plane low : reference_planes(picture.view(), options)) {
        for (int level = 1; level <= options.levels; ++level) {
            const std::vector<Plane> expected = reference_level(low, options.wavelet);
            for (int o = 1; o < 4; ++o) {
                expect_plane(expected[o], bands.band(level, static_cast<Orientation>(o)).plane(component), tolerance);
            }
            low = expected[0];
        }
        expect_plane(low, bands.band(options.levels, Orientation::ll).plane(component++), tolerance);
    }
    EXPECT_TRUE(agree(picture.view(), download(inverse_wavelet(bands)).view(), format.is_float() ? tolerance : 0));
}

void sweep(const std::vector<Device>& devices, const Shape& kind, WaveletOptions options) {
    Random random(7);
    for (int round = 0; round < rounds(40, 3); ++round) {
        // Lines of one and two samples, and widths around a strip's.
        const Extent extent{
            round % 3 == 0 ? random.size(115, rounds(260, 130)) : random.size(1, round % 3 == 1 ? 3 : 40),
            random.one_in(3) ? random.size(1, 2) : random.size(3, rounds(150, 11))};
        options.origin = random.one_in(3) ? Point{} : Point{random.size(0, 40), 4'000'000'000 + random.size(0, 9)};
        options.levels = round == 4 ? 32 : random.small(1, rounds(6, 2));
        const auto content = static_cast<Content>(round % content_count);
        const HostImage picture = make_picture({extent, kind.format, kind.planes}, content, random);
        for (const Device& on : devices) check_wavelet(on, picture, options);
    }
}

TEST(WaveletKernels, ReversibleWithColourEqualsTheStandard) {
    sweep(every_teamwork(), {{}, Format(SampleType::u8, 3)}, {.level_shift = true, .colour_transform = true});
}

TEST(WaveletKernels, IrreversibleEqualsTheStandard) {
    sweep(every_teamwork(), {{}, Format(SampleType::f32), 2}, {.wavelet = Wavelet::irreversible_9_7});
}

TEST(WaveletKernels, IrreversibleWithColourOnPlanesEqualsTheStandard) {
    sweep({device()}, {{}, Format::integer(12), 3}, {.wavelet = Wavelet::irreversible_9_7, .colour_transform = true});
}

TEST(WaveletKernels, CoefficientsWidenWithTheSamples) {
    sweep({device()}, {{}, Format(SampleType::i16)}, {});
    sweep(every_teamwork(), {{}, Format(SampleType::i32)}, {});
    const Subbands bands = forward_wavelet(Image(device(), {{0, 0}, Format(SampleType::i32)}));
    EXPECT_EQ(bands.band(1, Orientation::hh).shape().format.type(), SampleType::i64);
}

/// The picture's side holds only the window and its halo.
TEST(WaveletKernels, AWindowNeedsOnlyItsHalo) {
    using namespace detail;
    Random random(3);
    const HostImage picture = make_picture({{60, 30}, Format(SampleType::f32)}, Content::noise, random);
    const Rect whole{0, 0, 60, 30};
    const WaveletOptions options{.wavelet = Wavelet::irreversible_9_7, .levels = 1};
    const std::vector<Plane> expected = reference_level(reference_planes(picture.view(), options)[0], options.wavelet);
    const auto box_of = [](const Rect& r) {
        return Box{std::size_t(r.x0), std::size_t(r.y0), r.extent().width, r.extent().height};
    };

    for (const Rect& window : {Rect{16, 8, 44, 22}, Rect{0, 0, 20, 14}, Rect{40, 16, 60, 30}}) {
        DeviceState& state = device().state();
        const Rect held = whole.intersect({window.x0 - 4, window.y0 - 4, window.x1 + 4, window.y1 + 4});
        const Patch part = patches_of(upload(device(), picture.view().crop(box_of(held)))).at(0).patch;
        PlaneArena arena;
        Level level{.kind = {.reversible = false, .sample = SampleType::f32, .band = SampleType::f32},
                    .whole = whole,
                    .window = window,
                    .picture = Placement::of(part, held.x0, held.y0),
                    .low = arena.add(band_area(window), 4, SampleType::f32)};
        level.high = level.low.from_component(1);
        level.band_step = level.low.component_step;
        level.steps[0] = {1, 1, 1, 1};
        const Buffer bands = state.allocate(arena.bytes());
        LevelBatch(state, Direction::analysis, {level}).enqueue(state.queue(), {{{part.memory}}, bands, bands});

        std::vector<float> values(arena.bytes() / sizeof(float));
        state.queue().read("test", bands, values.data(), Rows::run(arena.bytes()));
        state.queue().finish();
        for (std::int64_t y = window.y0; y < window.y1; ++y) {
            for (std::int64_t x = window.x0; x < window.x1; ++x) {
                const int band = static_cast<int>(x % 2 + 2 * (y % 2));
                ASSERT_NEAR(values.at(level.low.from_component(band).at(x / 2, y / 2)),
                            expected[band].samples.at(y / 2 * 30 + x / 2), 0.01);
            }
        }

        // Those coefficients are a smaller window with its halo.
        level.window = {window.x0 + 5, window.y0 + 5, window.x1 - 4, window.y1 - 4};
        const Patch back = Patch::allocate(device(), {level.window.extent(), Format(SampleType::f32)});
        level.picture = Placement::of(back, level.window.x0, level.window.y0);
        LevelBatch(state, Direction::synthesis, {level}).enqueue(state.queue(), {{{back.memory}}, bands, bands});
        EXPECT_TRUE(agree(picture.view().crop(box_of(level.window)), download(image_of(device(), back)).view(), 0.01));
    }
}

TEST(ColourKernels, EqualTheStandardAndComeBack) {
    Random random(5);
    for (const auto transform : {ColourTransform::reversible, ColourTransform::irreversible}) {
        const bool reversible = transform == ColourTransform::reversible;
        const Shape shape =
            reversible ? Shape{{125, 3}, Format(SampleType::u16), 3} : Shape{{7, 9}, Format(SampleType::u8, 3)};
        const HostImage rgb = make_picture(shape, Content::noise, random);
        const YuvPlanes yuv = rgb_to_yuv(upload(device(), rgb.view()), transform);
        const std::vector<Plane> expected = reference_planes(
            rgb.view(),
            {.wavelet = reversible ? Wavelet::reversible_5_3 : Wavelet::irreversible_9_7, .colour_transform = true});
        expect_plane(expected[0], yuv.y, reversible ? 0 : 1e-3);
        expect_plane(expected[1], yuv.u, reversible ? 0 : 1e-3);
        expect_plane(expected[2], yuv.v, reversible ? 0 : 1e-3);
        EXPECT_TRUE(agree(rgb.view(), download(yuv_to_rgb(yuv, transform, shape.format)).view()));

        const auto copy = [](const Image& plane) { return upload(device(), download(plane).view()); };
        const YuvPlanes apart{copy(yuv.y), copy(yuv.u), copy(yuv.v)};
        EXPECT_TRUE(agree(rgb.view(), download(yuv_to_rgb(apart, transform, shape.format)).view()));
    }
}

TEST(Transforms, RefuseWhatMakesNoSense) {
    const Image grey(device(), {{8, 8}, Format(SampleType::u8)});
    const Image floats(device(), {{8, 8}, Format(SampleType::f32)});
    EXPECT_TRUE(fails(ErrorKind::argument, "three components", [&] { rgb_to_yuv(grey, ColourTransform::reversible); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "0 to 32 levels", [&] { forward_wavelet(grey, {.levels = 33}); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "need integer samples", [&] { forward_wavelet(floats); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "one shape", [&] {
        yuv_to_rgb({floats, grey, floats}, ColourTransform::irreversible, Format(SampleType::u8, 3));
    }));
}

}  // namespace
}  // namespace pelwave::test
