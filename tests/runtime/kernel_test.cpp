#include <cmath>

#include "runtime/places.hpp"

namespace pelwave::test {
namespace {

/// Reads the far corners of its halo with unlike weights, so that every misplaced pixel shows.
constexpr const char* corners_source = R"(
PIXEL_KERNEL void corners(Position at, INPUT(a), OUTPUT(b), int3 d) {
    write(b, 0.5f * read_3d(a, at.x - d.x, at.y + d.y, at.z - d.z) +
             0.25f * read_3d(a, at.x + d.x, at.y - d.y, at.z + d.z) + 0.125f * read(a, at.x, at.y));
})";

Extent random_extent(Dimensions dimensions, Random& random) {
    const bool has_depth = dimensions >= Dimensions::d2_array;
    return {random.one_in(4) ? random.size(1, 3) : random.size(4, rounds(has_depth ? 40 : 150, 30)),
            dimensions == Dimensions::d1 ? 1 : random.size(1, rounds(12, 6)),
            has_depth ? random.size(1, rounds(5, 2)) : 1};
}

Format random_fractions(Random& random, int channels) {
    const Format integer = Format::integer(8 << random.small(0, 2), random.one_in(2), channels).normalised();
    const std::array formats{integer, Format::fixed_point(0x1p-15F, -1, channels), Format(SampleType::f16, channels),
                             Format(SampleType::f32, channels)};
    const Format& format = formats.at(random.size(0, 3));
    return channels >= 3 && random.one_in(3) ? format.blue_first() : format;
}

HostImage fractions_picture(const Shape& shape, Random& random) {
    if (!shape.format.is_float()) return make_picture(shape, Content::noise, random);
    return make_picture(shape, [&](auto, auto, int) { return random.small(-1000, 1000) / 1000.0; });
}

void check_corners(const Device& on, const Shape& shape, int halo, Border border, Place from, Place to,
                   Random& random) {
    SCOPED_TRACE(testing::Message() << to_string(shape) << ", halo " << halo << ", border " << static_cast<int>(border)
                                    << ", from place " << static_cast<int>(from) << " to " << static_cast<int>(to));
    const int down = shape.dimensions >= Dimensions::d2 ? halo : 0;
    const int deep = shape.dimensions == Dimensions::d3 ? halo : 0;
    const HostImage picture = fractions_picture(shape, random);
    const PlacedPicture source(on, picture, from, random);
    const PlacedPicture target(on, shape, to, random);
    Kernel(on, corners_source, {.halo = halo, .border = border})
        .run({source.input(), target.output(), std::array{halo, down, deep}});
    const ValueTwin twin(picture.view(), border);
    EXPECT_TRUE(holds(
        target.content(),
        [&](auto x, auto y, auto z, int c) {
            return 0.5 * twin.at(x - halo, y + down, z - deep, c) + 0.25 * twin.at(x + halo, y - down, z + deep, c) +
                   0.125 * twin.at(x, y, z, c);
        },
        1e-6));
}

TEST(UserKernels, AHaloWorksInEveryShapeFormatStorageAndBorder) {
    Random random(1);
    for (int round = 0; round < rounds(700, 6) && !HasFailure(); ++round) {
        const auto dimensions = static_cast<Dimensions>(round % 5);
        const int channels = random.one_in(2) ? 1 : random.small(1, 4);
        const Shape shape{random_extent(dimensions, random), random_fractions(random, channels),
                          channels == 1 && random.one_in(4) ? random.small(2, 6) : 1, dimensions};
        // Each pair of storages is a program, so one side is always a buffer.
        std::array places{static_cast<Place>(random.small(0, place_count - 1)),
                          std::array{Place::buffer, Place::host, Place::callback}.at(random.size(0, 2))};
        if (dimensions == Dimensions::d2 && random.one_in(2)) std::swap(places[0], places[1]);
        if (dimensions != Dimensions::d2 && places[0] == Place::packed_16) places[0] = Place::packed_4;
        check_corners(tiny_device(), shape, random.small(0, dimensions == Dimensions::d3 ? 1 : 4),
                      static_cast<Border>(random.small(0, 3)), places[0], places[1], random);
    }
}

TEST(UserKernels, TheKernelsOfLargePicturesGiveTheSame) {
    using enum Place;
    using enum Border;
    Random random(2);
    // With the teamwork of a GPU, whose work-items take several rows.
    const Device roomy = open_device({.teamwork = Teamwork::local_memory, .specialise_from_pixels = 0});
    const std::vector<std::tuple<Shape, int, Border, Place, Place>> cases{
        {{{70, 19}, r8}, 1, mirror, host, host},
        {{{37, 23}, r32f}, 2, wrap, buffer, buffer},
        {{{50, 4}, r8}, 1, zero, packed_16, packed_16},
        {{{45, 5}, rgb8.blue_first()}, 1, clamp, image, buffer},
        {{{21, 4, 3}, r16f}, 1, wrap, packed_4, callback},
        {{{33, 7}, Format::fixed_point(0x1p-15F, -1), 3}, 1, zero, buffer, buffer},
        {{{30, 20}, rgba16f}, 7, mirror, host, image},
    };
    for (int index = 0; index < rounds(7, 2); ++index) {
        const auto& [shape, halo, border, from, to] = cases[index];
        check_corners(roomy, shape, halo, border, from, to, random);
    }
    // In pieces, whose windows begin before their runs and wrap around the edges.
    check_corners(tiny_device(true), {{rounds(1400, 70) + std::size_t{3}, 3}, r32f}, 1, wrap, host, host, random);
}

constexpr const char* sampling_source = R"(
PIXEL_KERNEL void zoom(Position at, INPUT(a), OUTPUT(linear), OUTPUT(nearest), float3 scale, float3 shift) {
    const float3 p = (float3)(at.x, at.y, at.z) * scale + shift;
#if AXES == 1
    write(linear, sample_linear_1d(a, p.x));
    write(nearest, sample_nearest_1d(a, p.x));
#elif AXES == 2
    write(linear, sample_linear(a, p.x, p.y));
    write(nearest, sample_nearest(a, p.x, p.y));
#else
    write(linear, sample_linear_3d(a, p.x, p.y, p.z));
    write(nearest, sample_nearest_3d(a, p.x, p.y, p.z));
#endif
})";

/// Pixel i is sampled at i * scale + shift along each of the first axes. All of it is exact in floats.
struct Zoom {
    int axes;
    double scale;
    double shift;

    void run(const Device& on, Border border, const Input& source, const Output& linear, const Output& nearest) const {
        const auto footprint = [this](Region region, std::size_t) {
            for (int axis = 0; axis < axes; ++axis)
                region[axis] = {below(region[axis].begin, 0.5), below(region[axis].end - 1, 0.5) + 2};
            return region;
        };
        Kernel(on, sampling_source, {.border = border, .defines = {{"AXES", std::to_string(axes)}}})
            .run({source, linear, nearest, std::vector(3, scale), std::vector(3, shift)}, footprint);
    }

    [[nodiscard]] double place(std::int64_t pixel) const { return static_cast<double>(pixel) * scale + shift; }
    [[nodiscard]] std::int64_t below(std::int64_t pixel, double less) const {
        return std::llround(std::floor(place(pixel) - less));
    }

    [[nodiscard]] double expected(const ValueTwin& twin, const std::array<std::int64_t, 3>& pixel, int component,
                                  bool is_linear) const {
        double sum = 0;
        for (int corner = 0; corner < (is_linear ? 1 << axes : 1); ++corner) {
            std::array at = pixel;
            double weight = 1;
            for (int axis = 0; axis < axes; ++axis) {
                at.at(axis) = below(pixel.at(axis), is_linear ? 0.5 : 0) + (corner >> axis & 1);
                if (is_linear) weight *= 1 - std::abs(static_cast<double>(at.at(axis)) + 0.5 - place(pixel.at(axis)));
            }
            sum += weight * twin.at(at[0], at[1], at[2], component);
        }
        return sum;
    }
};

TEST(UserKernels, SamplingInOneTwoAndThreeDimensionsWorksOnEveryStorage) {
    Random random(3);
    for (int round = 0; round < rounds(180, 3) && !HasFailure(); ++round) {
        const Zoom zoom{1 + round % 3, random.small(1, 12) / 8.0, random.small(-40, 40) / 8.0};
        const Dimensions dimensions =
            std::array{Dimensions::d1_array, Dimensions::d2, Dimensions::d3}.at(zoom.axes - 1);
        const Shape from{random_extent(dimensions, random), random_fractions(random, random.one_in(3) ? 4 : 1), 1,
                         dimensions};
        Shape to{random_extent(dimensions, random), Format(SampleType::f32, from.format.channels()), 1, dimensions};
        if (zoom.axes == 1) to.extent.height = from.extent.height;
        const auto border = static_cast<Border>(random.small(0, 3));
        const auto place = static_cast<Place>(round / 3 % (from.format.pixel_bytes() == 2 ? 3 : place_count));
        SCOPED_TRACE(testing::Message() << "round " << round << ": " << to_string(from));
        const HostImage picture = fractions_picture(from, random);
        const HostImage linear(to);
        const HostImage nearest(to);
        zoom.run(tiny_device(), border, PlacedPicture(tiny_device(), picture, place, random).input(), linear.view(),
                 nearest.view());
        const ValueTwin twin(picture.view(), border);
        EXPECT_TRUE(holds(
            linear,
            [&](auto x, auto y, auto z, int c) {
                return zoom.expected(twin, {x, y, z}, c, true);
            },
            1e-6));
        EXPECT_TRUE(holds(
            nearest,
            [&](auto x, auto y, auto z, int c) {
                return zoom.expected(twin, {x, y, z}, c, false);
            },
            2e-7));
    }
}

TEST(Sampling, PicturesPastTheImageLimitsHaveNoSeam) {
    Random random(4);
    const Device narrow = open_device({.limits = {.image = {4096, 32768}}});
    for (const auto& [on, width] : {std::pair(narrow, std::size_t{8192}), {device(), std::size_t{40'000}}}) {
        const HostImage picture = fractions_picture({{width, 9}, rgba32f}, random);
        std::vector<HostImage> results;
        for (const Storage storage : {Storage::buffer, Storage::image}) {
            const Image source = upload(on, picture.view(), {.storage = storage});
            EXPECT_EQ(source.tiles().size() > 1, storage == Storage::image);
            const Image linear(on, picture.shape(), {storage});
            Zoom{2, 0.875, 2.375}.run(on, Border::mirror, source, linear, Image(on, picture.shape()));
            results.push_back(download(linear));
        }
        EXPECT_TRUE(same_bytes(results[0], results[1]));
    }
}

constexpr const char* sixteen_source = R"(
PIXEL_KERNEL void sixteen(Position at, INPUT(a), OUTPUT(numbers), OUTPUT(values), SUM(pixels)) {
    write16_int(numbers, read16_int(a, at.x, at.y) - read16_int(a, at.x + 3, at.y + 1));
    write16(values, read16(a, at.x, at.y - 1));
    sum_add_int(pixels, at.count);
})";

TEST(UserKernels, SixteenGreysAreReadAndWrittenAtOnce) {
    Random random(5);
    const Device roomy = open_device({.specialise_from_pixels = 0});
    for (int round = 0; round < rounds(40, 2); ++round) {
        const Device& on = round < 4 ? roomy : tiny_device();
        const HostImage picture =
            make_picture({{round < 4 ? 70 : random.size(1, 300), 5}, Format()}, Content::noise, random);
        const Extent size = picture.shape().extent;
        const PlacedPicture numbers(on, Shape{size, Format(SampleType::i16)}, Place::buffer, random);
        const HostImage values({size, r32f});
        Sums pixels;
        Kernel(on, sixteen_source, {.halo = 3, .border = Border::zero, .pixels_per_call = 16})
            .run({PlacedPicture(on, picture, static_cast<Place>((3 * round + round / 2 * 2) % place_count), random)
                      .input(),
                  numbers.output(), values.view(), pixels});
        const ValueTwin twin(picture.view(), Border::zero);
        EXPECT_TRUE(holds(numbers.content(), [&](auto x, auto y, auto z, int c) {
            return twin.at(x, y, z, c) - twin.at(x + 3, y + 1, z, c);
        })) << round;
        EXPECT_TRUE(holds(values, [&](auto x, auto y, auto z, int c) { return twin.at(x, y - 1, z, c); })) << round;
        EXPECT_EQ(pixels.values[0], size.pixels());
    }
}

}  // namespace
}  // namespace pelwave::test
