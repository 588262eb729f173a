#include <numeric>
#include <thread>
#include <utility>

#include "runtime/places.hpp"
#include "runtime/scarce_driver.hpp"

namespace pelwave::test {
namespace {

constexpr const char* cross_source = R"(
PIXEL_KERNEL void cross(Position at, INPUT(a), OUTPUT(b), SUM(pixels)) {
    write(b, read(a, at.x - 1, at.y) + 2 * read(a, at.x, at.y + 1));
    sum_add_int(pixels, 1);
})";

/// Runs that kernel, and checks its picture and that no pixel was worked on twice.
void check_cross(const Kernel& cross, const HostImage& source, const Input& input, const Output& output,
                 const std::function<HostImage()>& result) {
    Sums pixels;
    cross.run({input, output, pixels});
    EXPECT_EQ(pixels.values[0], source.shape().extent.pixels());
    const ValueTwin twin(source.view());
    EXPECT_TRUE(holds(result(), [&](auto x, auto y, auto z, int c) {
        return twin.at(x - 1, y, z, c) + 2 * twin.at(x, y + 1, z, c);
    }));
}

Device device_with_budget(std::uint64_t budget) {
    return open_device({.memory_budget = budget, .specialise_from_pixels = UINT64_MAX});
}

TEST(Planner, APictureOfFourTimesTheBudgetNeverTakesMoreThanTheBudget) {
    Random random(1);
    const HostImage picture = make_picture({{256, 256}, r32f}, Content::noise, random);
    const std::uint64_t budget = picture.bytes().size() / 4;
    ScarceDriver driver;
    const Device small = device_with_budget(budget);
    HostImage result(picture.shape());
    check_cross(Kernel(small, cross_source, {.halo = 1}), picture, picture.view(), result.view(),
                [&] { return result; });

    combine(small, Arithmetic::add, picture.view(), picture.view().upside_down(), result.view());
    const ValueTwin twin(picture.view());
    EXPECT_TRUE(
        holds(result, [&](auto x, auto y, auto z, int c) { return twin.at(x, y, z, c) + twin.at(x, 255 - y, z, c); }));
    resample(small, picture.view(), result.view().crop({0, 0, 100, 200}));
    EXPECT_LE(driver.most_held, budget);
    EXPECT_GT(driver.most_held, budget / 4);
    EXPECT_EQ(small.memory_use().most_held, driver.most_held);
    EXPECT_EQ(small.memory_use().in_use, 0U);
}

TEST(Planner, FloatsThatDoNotFitAreAddedAsHalvesAsFixedPointOrStreamed) {
    Random random(2);
    const Shape shape{{128, 100}, r32f};
    const HostImage a = make_picture(shape, Content::noise, random);
    const HostImage b = make_picture(shape, Content::noise, random);
    const auto sum = [first = ValueTwin(a.view()), second = ValueTwin(b.view())](auto x, auto y, auto z, int c) {
        return first.at(x, y, z, c) + second.at(x, y, z, c);
    };
    const Device small = device_with_budget(shape.packed_bytes() * 7 / 4);
    HostImage result(shape);
    EXPECT_TRUE(
        fails(ErrorKind::memory, "smaller format", [&] { add(upload(small, a.view()), upload(small, b.view())); }));
    for (const Format& format : {r16f, Format::fitted_to({-2000, 2000})}) {
        download(add(upload(small, a.view(), {.format = format}), upload(small, b.view(), {.format = format})),
                 result.view());
        // Half a step for each input, and half of the sum's, which is twice as large.
        EXPECT_TRUE(holds(result, sum, format.is_float() ? 0 : 2.01 * format.scale()));
    }
    const Device smaller = device_with_budget(shape.packed_bytes() / 3);
    EXPECT_TRUE(fails(ErrorKind::memory, "streamed", [&] { upload(smaller, a.view(), {.format = r16f}); }));
    combine(smaller, Arithmetic::add, a.view(), b.view(), result.view());
    EXPECT_TRUE(holds(result, sum));
}

TEST(Planner, WorkIsPlannedAgainWhenTheDriverHasLessThanTheBudget) {
    Random random(3);
    const HostImage picture = make_picture({{200, 150}, r32f}, Content::noise, random);
    HostImage result(picture.shape());
    const HostImage expected({{90, 70}, r32f});
    resample(device(), picture.view(), expected.view());
    {
        ScarceDriver driver(20'000);
        const Device crowded = device_with_budget(0);
        check_cross(Kernel(crowded, cross_source, {.halo = 1}), picture, picture.view(), result.view(),
                    [&] { return result; });
        EXPECT_GT(std::exchange(driver.refusals, 0), 0);
        // Here allocations also fail in the middle of a piece.
        driver.most_in_all = 70'000;
        const HostImage shrunk(expected.shape());
        resample(crowded, picture.view(), shrunk.view());
        EXPECT_TRUE(same_bytes(shrunk, expected));
        EXPECT_GT(driver.refusals, 0);
    }
    const ScarceDriver driver(UINT64_MAX, 30'000);
    const Device fragmented = device_with_budget(0);
    const Image image = upload(fragmented, picture.view());
    EXPECT_GE(image.tiles().size(), 4U);
    EXPECT_NE(image.explain().find("refused larger tiles"), std::string::npos);
    EXPECT_TRUE(same_bytes(download(image), picture));
}

TEST(Planner, WorkThatCannotFitSaysWhatItNeeds) {
    const HostImage picture({{100, 100}, r32f});
    const Kernel wide(device_with_budget(10'000), cross_source, {.halo = 100});
    Sums pixels;
    HostImage result(picture.shape());
    EXPECT_TRUE(fails(ErrorKind::memory, "needs 40016 bytes of device memory, and 8072 are available", [&] {
        wide.run({picture.view(), result.view(), pixels});
    }));

    const ScarceDriver driver(0);
    EXPECT_TRUE(fails(ErrorKind::memory, "other programs", [&] { upload(device_with_budget(0), picture.view()); }));
}

TEST(Planner, AConsumerGetsStripsInOrderAndItsErrorsComeThrough) {
    const Device small = device_with_budget(1 << 16);
    const Shape shape{{100, 1000}, r32f};
    const Producer row_numbers{shape, [](const Box& box, const WritableView& pixels) {
                                   for (std::size_t y = 0; y < box.height; ++y)
                                       std::fill_n(reinterpret_cast<float*>(pixels.row(y)), box.width, box.y + y);
                               }};
    std::vector<double> seen;
    copy(small, row_numbers, Consumer{{shape.extent, Format::integer(16)}, [&](const Box& box, const HostView& pixels) {
                                          EXPECT_EQ(box.width, 100U);
                                          EXPECT_LT(box.height, 100U);
                                          for (std::size_t y = 0; y < box.height; ++y)
                                              seen.push_back(pixels.sample(99, y));
                                      }});
    std::vector<double> expected(1000);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(seen, expected);

    int calls = 0;
    const Consumer failing{shape, [&](const Box&, const HostView&) {
                               if (++calls == 3) throw Error(ErrorKind::memory, "the caller's own");
                           }};
    EXPECT_TRUE(fails(ErrorKind::memory, "the caller's own", [&] { copy(small, row_numbers, failing); }));
    EXPECT_EQ(calls, 3);
    EXPECT_EQ(small.memory_use().in_use, 0U);
    EXPECT_TRUE(fails(ErrorKind::argument, "needs a function", [&] { copy(small, row_numbers, Consumer{shape, {}}); }));
}

TEST(Planner, WorkInPlaceSeesOnlyTheOldPixels) {
    Random random(4);
    const HostImage picture = make_picture({{70, 40}, r32f}, Content::noise, random);
    const Kernel cross(tiny_device(), cross_source, {.halo = 1});
    for (const Place place : {Place::buffer, Place::image, Place::host}) {
        const PlacedPicture both(tiny_device(), picture, place, random);
        check_cross(cross, picture, both.input(), both.output(), [&] { return both.content(); });

        const PlacedPicture doubled(tiny_device(), picture, place, random);
        combine(tiny_device(), Arithmetic::add, doubled.input(), doubled.input(), doubled.output());
        EXPECT_TRUE(holds(doubled.content(), [twin = ValueTwin(picture.view())](auto x, auto y, auto z, int c) {
            return 2 * twin.at(x, y, z, c);
        }));
    }
    // With no room for a second image, the old pixels wait on the host.
    const Device full = device_with_budget(picture.bytes().size() * 3 / 2);
    const Image image = upload(full, picture.view());
    check_cross(Kernel(full, cross_source, {.halo = 1}), picture, image, image, [&] { return download(image); });
}

TEST(Planner, ThreadsShareADeviceAndAKernel) {
    const Kernel cross(tiny_device(), cross_source, {.halo = 1});
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (unsigned seed = 0; seed < 4; ++seed) {
        threads.emplace_back([&, seed] {
            Random random(seed);
            const HostImage picture = make_picture({{90, 120}, r32f}, Content::noise, random);
            HostImage result(picture.shape());
            check_cross(cross, picture, picture.view(), result.view(), [&] { return result; });
        });
    }
}

}  // namespace
}  // namespace pelwave::test
