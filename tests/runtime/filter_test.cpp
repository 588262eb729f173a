#include <cmath>
#include <numbers>

#include "runtime/places.hpp"

namespace pelwave::test {
namespace {

/// The weight of every source pixel in one new pixel.
std::vector<double> twin_weights(Filter filter, std::size_t from, std::size_t to, std::int64_t pixel) {
    const double step = static_cast<double>(from) / static_cast<double>(to);
    const double left = static_cast<double>(pixel) * step;
    const double centre =
        (2 * static_cast<double>(pixel) + 1) * static_cast<double>(from) / (2 * static_cast<double>(to));
    std::vector<double> weights(from);
    double total = 0;
    for (std::size_t source = 0; source < from; ++source) {
        const auto edge = static_cast<double>(source);
        const double distance = std::abs(edge + 0.5 - centre) / std::max(step, 1.0);
        const double angle = std::numbers::pi * distance;
        const double lanczos = distance >= 3   ? 0
                               : distance == 0 ? 1
                                               : 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle);
        total += weights[source] =
            std::array{std::floor(centre) == edge ? 1.0 : 0.0, std::max(1 - distance, 0.0), lanczos,
                       std::max(std::min(left + step, edge + 1) - std::max(left, edge), 0.0)}
                .at(static_cast<int>(filter));
    }
    for (double& weight : weights) weight /= total;
    return weights;
}

/// The sum of the values from `first` on, weighted along each axis.
double weighted_sum(const ValueTwin& twin, const std::array<std::vector<double>, 3>& weights,
                    const std::array<std::int64_t, 3>& first, int component) {
    double sum = 0;
    for (std::int64_t z = 0; z < std::ssize(weights[2]); ++z) {
        for (std::int64_t y = 0; y < std::ssize(weights[1]); ++y) {
            for (std::int64_t x = 0; x < std::ssize(weights[0]) && weights[1][y] != 0; ++x) {
                if (weights[0][x] != 0)
                    sum += weights[0][x] * weights[1][y] * weights[2][z] *
                           twin.at(first[0] + x, first[1] + y, first[2] + z, component);
            }
        }
    }
    return sum;
}

Shape filtered_shape(bool is_volume, Random& random) {
    const std::array formats{Format(), Format(SampleType::i16), Format(SampleType::f32, 2), bgra8};
    const Format& format = formats.at(random.size(0, is_volume ? 1 : 3));
    return {{random.size(1, rounds(is_volume ? 12 : 60, 9)), random.size(1, rounds(is_volume ? 5 : 20, 5)),
             is_volume ? random.size(2, 4) : 1},
            format,
            format.channels() == 1 && !is_volume && random.one_in(4) ? 5 : 1};
}

TEST(FilterKernels, ResamplingEqualsItsTwinAndIsTheSameInPieces) {
    Random random(1);
    for (int round = 0; round < rounds(100, 4) && !HasFailure(); ++round) {
        const auto filter = static_cast<Filter>(round % 4);
        const Shape from = filtered_shape(round % 5 == 4, random);
        Shape to = from;
        for (int axis = 0; axis < (from.extent.depth > 1 ? 3 : 2); ++axis) {
            const int size = static_cast<int>(from.extent[axis]);
            if (!random.one_in(5)) to.extent[axis] = random.size((size + 1) / 2, 2 * size);
        }
        SCOPED_TRACE(testing::Message() << "round " << round << ": " << to_string(from) << " to " << to_string(to));
        const HostImage picture = make_picture(from, Content::noise, random);
        const HostImage whole = download(resample(upload(device(), picture.view()), to.extent, filter));
        const ValueTwin twin(picture.view());
        EXPECT_TRUE(holds(
            whole,
            [&](auto x, auto y, auto z, int c) {
                const auto along = [&](int axis, std::int64_t pixel) {
                    return twin_weights(filter, from.extent[axis], to.extent[axis], pixel);
                };
                return weighted_sum(twin, {along(0, x), along(1, y), along(2, z)}, {}, c);
            },
            from.format.meaning() == Meaning::normalised ? 1e-6 : 0.03));

        const PlacedPicture pieces(tiny_device(), to, random.one_in(2) ? Place::buffer : Place::callback, random);
        const Place place = from.extent.depth == 1 && random.one_in(2) ? Place::image : Place::host;
        resample(tiny_device(), PlacedPicture(tiny_device(), picture, place, random).input(), pieces.output(), filter);
        EXPECT_TRUE(same_bytes(pieces.content(), whole));
    }
}

TEST(FilterKernels, ConvolutionEqualsItsTwinAtEveryBorder) {
    Random random(2);
    for (int round = 0; round < rounds(100, 3) && !HasFailure(); ++round) {
        const bool is_large = round < 2;
        const Shape shape = is_large ? Shape{{41, 9}, r32f} : filtered_shape(round % 5 == 4, random);
        SeparableFilter filter{.across = {0.5, 0, 0.25, 0.125, -0.25},
                               .down = {0.125, 0.25, 0.5},
                               .border = static_cast<Border>(3 - round % 4)};
        if (shape.extent.depth > 1) filter.deep = {0.25, 1, -0.5};
        if (!is_large && random.one_in(4)) (random.one_in(2) ? filter.across : filter.down).clear();
        const Device& on = tiny_device(is_large);
        const HostImage picture = make_picture(shape, Content::noise, random);
        const PlacedPicture result(on, shape, is_large || random.one_in(2) ? Place::host : Place::buffer, random);
        convolve(
            on,
            PlacedPicture(on, picture, is_large || random.one_in(2) ? Place::callback : Place::buffer, random).input(),
            result.output(), filter);

        const auto turned = [](const std::vector<float>& weights) {
            return weights.empty() ? std::vector{1.0} : std::vector<double>(weights.rbegin(), weights.rend());
        };
        const std::array weights{turned(filter.across), turned(filter.down), turned(filter.deep)};
        const ValueTwin twin(picture.view(), filter.border);
        EXPECT_TRUE(holds(
            result.content(),
            [&](auto x, auto y, auto z, int c) {
                return weighted_sum(
                    twin, weights,
                    {x - std::ssize(weights[0]) / 2, y - std::ssize(weights[1]) / 2, z - std::ssize(weights[2]) / 2},
                    c);
            },
            1e-6))
            << round;
    }
}

TEST(Filters, ARampIsResizedAlikeAtAlignedAndUnalignedPitches) {
    const HostImage ramp = make_picture({{64, 8}, Format(SampleType::u16)}, [](auto x, auto, int) { return 1000 * x; });
    const Image aligned = upload(device(), ramp.view());
    std::vector<std::byte> memory(1 + 131 * 8);
    const WritableView unaligned({memory.data() + 1, memory.size() - 1}, ramp.shape(), {.row = Bytes(131)});
    download(aligned, unaligned);
    const HostImage result({{32, 4}, ramp.shape().format});
    resample(device(), unaligned, result.view(), Filter::area);
    EXPECT_TRUE(same_bytes(result, download(resample(aligned, {32, 4}, Filter::area))));
    EXPECT_TRUE(holds(result, [](auto x, auto, auto, int) { return 2000 * x + 500; }));
}

TEST(Filters, MistakesAreNamed) {
    const Image layers = Image(device(), {{4, 4}, r8}).as(Dimensions::d1_array);
    EXPECT_TRUE(fails(ErrorKind::argument, "keeps the layers", [&] { resample(layers, {4, 2}); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "no neighbours along y", [&] { convolve(layers, {.down = {1}}); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "odd number of weights", [&] { convolve(layers, {.across = {1, 1}}); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "keeps the components", [&] {
        resample(device(), layers, Image(device(), {{2, 4}, rgb8}));
    }));
}

}  // namespace
}  // namespace pelwave::test
