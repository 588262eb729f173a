#include <cmath>

#include "runtime/places.hpp"

namespace pelwave::test {
namespace {

Place any_place(Random& random) {
    return static_cast<Place>(random.small(0, place_count - 1));
}

double sampled(const ValueTwin& twin, double x, double y, std::int64_t z, int c) {
    const auto left = static_cast<std::int64_t>(std::floor(x)), top = static_cast<std::int64_t>(std::floor(y));
    const auto in_row = [&](std::int64_t row) {
        return std::lerp(twin.at(left, row, z, c), twin.at(left + 1, row, z, c), x - std::floor(x));
    };
    return std::lerp(in_row(top), in_row(top + 1), y - std::floor(y));
}

/// Small enough that a source is cut into pieces.
const Device& warping_device() {
    static const auto& kept = *new Device(open_device({.memory_budget = 100'000}));
    return kept;
}

TEST(Warps, RotationsAndPerspectivesAgreeWithTheirInverse) {
    Random random(30);
    for (int round = 0; round < rounds(15, 2); ++round) {
        const HostImage content =
            make_picture({{random.size(30, 60), random.size(20, 50)}, rgb8}, Content::noise, random);
        const double angle = random.small(-180, 180), tilt = round % 2 == 0 ? 0 : 0.004;
        // A rotation after (x, y) / (1 + tilt * x).
        WarpMatrix matrix = rotation(angle, 20, 15, 1.25);
        for (const int row : {0, 3, 6}) matrix.at(row) += tilt * matrix.at(row + 2);
        const WarpMatrix back = rotation(-angle, 20, 15, 0.8);
        const auto border = static_cast<Border>(round % 5);
        const PlacedPicture source(warping_device(), content, round % 3 == 0 ? Place::buffer : Place::host, random);
        const PlacedPicture target(warping_device(), Shape{{70, 60}, rgb32f}, Place::host, random);
        warp(warping_device(), source.input(), target.output(), matrix, {Filter::linear, border});
        const ValueTwin twin(content.view(), border);
        const auto expected = [&](double x, double y, std::int64_t z, int c) {
            const double u = back[0] * x + back[1] * y + back[2], v = back[3] * x + back[4] * y + back[5];
            return sampled(twin, u / (1 - tilt * u), v / (1 - tilt * u), z, c);
        };
        EXPECT_TRUE(holds(target.content(), expected, 1e-4));
    }
}

TEST(Warps, NearestKeepsEveryBitAndTheHorizonIsBlack) {
    Random random(31);
    const HostImage content = make_picture({{20, 10}, Format(SampleType::u32)}, Content::noise, random);
    const Image image = upload(device(), content.view());
    const Image moved = warp(image, {1, 0, -3, 0, 1, -2, 0, 0, 1}, {17, 8}, {Filter::nearest});
    EXPECT_TRUE(agree(content.view().crop({3, 2, 17, 8}), download(moved).view()));
    const HostImage tilted =
        download(warp(image, {1, 0, 0, 0, 1, 0, 0.125, 0, 1}, {20, 1}, {Filter::nearest, Border::clamp}));
    EXPECT_EQ(tilted.view().sample(7, 0), content.view().sample(19, 0));
    EXPECT_EQ(tilted.view().sample(9, 0), 0);
    EXPECT_TRUE(fails(ErrorKind::argument, "no inverse", [&] { warp(image, {1, 2, 0, 2, 4, 0, 0, 0, 1}, {4, 4}); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "nearest or linear", [&] {
        warp(image, rotation(1, 0, 0), {4, 4}, {Filter::area});
    }));
}

TEST(Warps, AMapGoesThroughASourceLargerThanTheBudget) {
    Random random(32);
    const HostImage content = make_picture({{300, 200}, r32f}, [&](auto...) { return random.small(0, 100) / 100.0; });
    const HostImage map = make_picture({{290, 210}, Format(SampleType::f32, 2)}, [](double x, double y, int c) {
        return x == 5 && y == 6 ? NAN : c == 0 ? 295 - x + 4 * std::sin(y / 9) : y - 3 + 5 * std::cos(x / 13);
    });
    const HostImage target({map.shape().extent, r32f});
    remap(warping_device(), content.view(), map.view(), target.view(), {Filter::linear, Border::mirror});
    const ValueTwin twin(content.view(), Border::mirror);
    const auto expected = [&](std::int64_t x, std::int64_t y, std::int64_t z, int c) {
        return x == 5 && y == 6 ? 0 : sampled(twin, map.view().sample(x, y, 0), map.view().sample(x, y, 1), z, c);
    };
    EXPECT_TRUE(holds(target, expected, 1e-4));
    EXPECT_TRUE(same_bytes(
        download(remap(upload(device(), content.view()), map.view(), {Filter::linear, Border::mirror})), target));
}

TEST(Warps, EachTurnPutsItsOrientationUpright) {
    Random random(33);
    const HostImage content = make_picture({{37, 22}, r8}, Content::noise, random);
    const ValueTwin twin(content.view());
    for (int orientation = 1; orientation <= 8; ++orientation) {
        const auto own = static_cast<Turn>(orientation);
        const PlacedPicture source(tiny_device(), content, any_place(random), random);
        const Extent size = turned_shape(content.shape(), own).extent;
        const PlacedPicture target(tiny_device(), Shape{size, orientation % 2 == 0 ? r8 : r32f}, any_place(random),
                                   random);
        turn(tiny_device(), source.input(), target.output(), own);
        // As TIFF names them: the sides at which the stored first row and first column lie.
        const std::string_view sides = std::array{"TL", "TR", "BR", "BL", "LT", "RT", "RB", "LB"}.at(orientation - 1);
        const auto expected = [&](std::int64_t x, std::int64_t y, std::int64_t z, int c) {
            const auto from = [&](char side) {
                const Region all = Region::of(size);
                return side == 'T' ? y : side == 'B' ? all.y.end - 1 - y : side == 'L' ? x : all.x.end - 1 - x;
            };
            return twin.at(from(sides[1]), from(sides[0]), z, c);
        };
        EXPECT_TRUE(holds(target.content(), expected, 1e-6)) << orientation;
    }
}

TEST(LookUp, CurvesAreExactOnTheirEntriesAndLinearBetween) {
    Random random(34);
    const HostImage grey = make_picture({{40, 30}, Format(SampleType::u8)}, Content::noise, random);
    LookUpTable palette{.values = {}, .components = 3};
    for (int entry = 0; entry < 3 * 256; ++entry) palette.values.push_back(static_cast<float>(random.small(0, 255)));
    const auto in_palette = [&](auto x, auto y, auto, int c) {
        return palette.values[3 * static_cast<int>(grey.view().sample(x, y)) + c];
    };
    EXPECT_TRUE(holds(download(look_up(upload(device(), grey.view()), palette)), in_palette));

    const HostImage colours = make_picture({{40, 30}, rgb8}, Content::noise, random);
    const ValueTwin twin(colours.view());
    const LookUpTable peak{.values = {0, 8, 0}, .domain = ValueRange{0.25, 0.75}};
    const auto on_peak = [&](auto... place) { return std::max(0.0, 8 - 32 * std::abs(twin.at(place...) - 0.5)); };
    EXPECT_TRUE(holds(download(look_up(upload(device(), colours.view()), peak, rgb32f)), on_peak, 1e-5));
    EXPECT_TRUE(fails(ErrorKind::argument, "table of 2 components", [&] {
        looked_up_shape(colours.shape(), {{0, 1}, 2});
    }));
}

TEST(LookUp, ACubeIsTetrahedralAndKeepsAlpha) {
    Random random(35);
    // The least and the greatest of three are linear within each tetrahedron.
    const auto graded = [](double r, double g, double b) {
        return std::array{std::min({r, g, b}), std::max({r, g, b}), 0.5 * r + 0.25 * b};
    };
    LookUpTable cube{.values = {}, .dimensions = 3};
    for (int entry = 0; entry < 125; ++entry) {
        const int red = entry % 5, green = entry / 5 % 5, blue = entry / 25;
        for (const double value : graded(red / 4.0, green / 4.0, blue / 4.0))
            cube.values.push_back(static_cast<float>(value));
    }
    const HostImage content = make_picture({{40, 30}, rgba8}, Content::noise, random);
    const ValueTwin twin(content.view());
    const auto expected = [&](auto x, auto y, auto z, int c) {
        return c == 3 ? twin.at(x, y, z, 3)
                      : graded(twin.at(x, y, z, 0), twin.at(x, y, z, 1), twin.at(x, y, z, 2)).at(c);
    };
    EXPECT_TRUE(holds(download(look_up(upload(device(), content.view()), cube, rgba32f)), expected, 1e-6));
    cube.values.pop_back();
    EXPECT_TRUE(fails(ErrorKind::argument, "n^3 entries", [&] { looked_up_shape(content.shape(), cube); }));
}

}  // namespace
}  // namespace pelwave::test
