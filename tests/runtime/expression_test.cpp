#include "engine/engine.hpp"
#include "runtime/places.hpp"

namespace pelwave::test {
namespace {

const SeparableFilter blur_filter{{0.25F, 0.5F, 0.25F}, {0.1F, 0.2F, 0.4F, 0.2F, 0.1F}};

std::size_t steps_in(const Expression& expression) {
    return std::ranges::count(expression.explain(), '\n') - 1;
}

/// Does one random operation to two pictures of one shape, on images or on expressions.
template <typename Picture>
Picture random_step(const Picture& first, const Picture& second, Random random) {
    const Extent size = first.shape().extent;
    const auto border = static_cast<Border>(random.small(0, 4));
    switch (random.small(0, 6)) {
        case 0: return combine(static_cast<Arithmetic>(random.small(0, 3)), first, second);
        case 1: return scale(first, {0.7}, {0.1});
        case 2: return convolve(first, {blur_filter.across, blur_filter.down, {}, border});
        case 3:
            return resample(first.crop({1, 2, size.width - 3, size.height - 2}), size,
                            static_cast<Filter>(random.small(0, 3)));
        case 4: return warp(first, rotation(random.small(-40, 40), 9, 7), size, {Filter::linear, border});
        case 5: return turn(first, static_cast<Turn>(random.small(1, 4)));
        default: return look_up(first, {{0.2F, 0.9F, 0.1F, 0.5F}});
    }
}

TEST(Expressions, AnyGraphFromAnywhereEqualsTheEagerCalls) {
    Random random(20);
    const Device small = open_device({.memory_budget = 400'000});
    for (int round = 0; round < rounds(12, 1); ++round) {
        const Shape shape{{random.size(20, 90), random.size(10, 40)}, random.one_in(2) ? rgb8 : r16f};
        std::vector<Image> eager;
        std::vector<PlacedPicture> sources;
        std::vector<Expression> lazy_ones;
        for (int source = 0; source < 2; ++source) {
            const HostImage content =
                make_picture(shape, [&](auto...) { return random.small(0, 255) / (shape.format == r16f ? 255.0 : 1); });
            eager.push_back(upload(device(), content.view()));
            const Place place = random.one_in(3) ? Place::buffer : random.one_in(2) ? Place::host : Place::callback;
            lazy_ones.push_back(lazy(small, sources.emplace_back(small, content, place, random).input()));
        }
        for (int step = 0; step < 5; ++step) {
            const std::size_t other = random.size(0, static_cast<int>(eager.size()) - 1);
            const Random choices(random.small(0, 1'000'000));
            eager.push_back(random_step(eager.back(), eager[other], choices));
            lazy_ones.push_back(random_step(lazy_ones.back(), lazy_ones[other], choices));
        }
        const PlacedPicture result(small, shape, random.one_in(2) ? Place::host : Place::buffer, random);
        lazy_ones.back().evaluate(result.output());
        EXPECT_TRUE(same_bytes(result.content(), download(eager.back()))) << lazy_ones.back().explain();
    }
}

TEST(Expressions, NothingRunsUntilAskedAndAPictureIsReadOnce) {
    const Device small = open_device({.memory_budget = 1 << 20});
    const Shape shape{{1024, 1024}, r32f};
    std::size_t pixels = 0;
    const auto produce = [&](const Box& box, const WritableView& part) {
        pixels += box.width * box.height;
        std::fill_n(part.row(0), part.shape().packed_bytes(), std::byte{0x3F});
    };
    const Expression source = lazy(small, Producer{shape, produce});
    const Expression detail = scale(subtract(source, convolve(source, blur_filter)), {4}, {1});
    EXPECT_NE(detail.explain().find(" pieces of up to "), std::string::npos);
    EXPECT_EQ(pixels, 0);
    EXPECT_NEAR(statistics(small, detail)[0].mean, 1, 1e-5);
    EXPECT_GE(pixels, shape.extent.pixels());
    // Only the halos are read twice.
    EXPECT_LE(pixels, shape.extent.pixels() * 3 / 2);
    pixels = 0;
    (void)detail.crop({100, 200, 10, 10}).evaluate();
    EXPECT_LE(pixels, 14 * 14);
}

TEST(Expressions, GoFromACodedFileToAnEncoderWithinTheBudget) {
    Random random(21);
    const HostImage picture = make_picture({{1500, 1100}, Format(SampleType::u8, 3)}, Content::smooth, random);
    const Codestream file = Encoder(device()).encode(picture.view());
    const auto finish = [](const auto& decoded) {
        return convolve(resample(decoded.crop({31, 20, 1400, 1000}), {1000, 700}), blur_filter);
    };
    const HostImage expected = download(finish(upload(device(), picture.view())));
    const Device small = open_device({.memory_budget = 4 << 20});
    const Codestream result = Encoder(small).encode(finish(lazy(small, Reader(file.bytes()))));
    EXPECT_TRUE(agree(expected.view(), download(Decoder(device()).decode(result.bytes())).view()));

    const DecodeOptions part{.reduce = 2, .region = Box{101, 53, 1399, 700}};
    const Image whole = Decoder(device(), part).decode(file.bytes());
    const Box box{3, 5, whole.shape().extent.width - 3, 160};
    EXPECT_TRUE(same_bytes(download(lazy(device(), Reader(file.bytes()), part).crop(box).evaluate()),
                           download(whole.crop(box))));
}

TEST(Expressions, MayBeEvaluatedOverTheirSource) {
    Random random(22);
    const Image image = upload(device(), make_picture({{70, 50}, r8}, Content::noise, random).view());
    const HostImage expected = download(add(convolve(image, blur_filter), image));
    add(convolve(lazy(image), blur_filter), image).evaluate(image);
    EXPECT_TRUE(same_bytes(download(image), expected));
}

TEST(Expressions, MisuseIsNamed) {
    const Image image(device(), {{8, 8}, rgb8});
    const Expression waiting(device(), image.shape());
    EXPECT_TRUE(fails(ErrorKind::argument, "still waiting", [&] { (void)waiting.evaluate(); }));
    EXPECT_TRUE(
        fails(ErrorKind::argument, "cannot be written to", [&] { copy(device(), image, Output(lazy(image))); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "another Device",
                      [&] { copy(tiny_device(), lazy(image), HostImage(image.shape()).view()); }));
    EXPECT_TRUE(
        fails(ErrorKind::argument, "did not write", [&] { deferred(device(), image.shape(), [](const Output&) {}); }));
    Expression chain = lazy(image);
    EXPECT_TRUE(fails(ErrorKind::limit, "500 steps", [&] {
        for (;;) chain = scale(chain, {1});
    }));
}

const char* const curve_source = R"(
    #define POWER 2
    __constant float lift[] = {0.125f, 0.25f};
    INLINE float4 raised(float4 a) { return pown(a, POWER) + lift[1]; }
    PIXEL_KERNEL void x(Position at, INPUT(y), OUTPUT(b), float gain) {
        write(b, gain * raised(read(y, at.x, at.y)) + (get_global_id(0) == width_of(y) - 1));
    })";

TEST(FusedKernels, PointwiseStepsShareOneKernelAndKeepTheirRounding) {
    Random random(23);
    for (const Device* own : {&device(), &tiny_device(true)}) {
        const Kernel curve(*own, curve_source);
        const auto chain = [&](const auto& a, const auto& b) {
            const auto halves = scale(convolve(a, {{0.25, 0.5, 0.25}, {0.5, 0.25, 0.25}}), {1.5}, {-0.1}, rgba16f);
            return absolute_difference(curve(multiply(halves, halves), 0.9), curve(add(a, b), 0.3), rgba8);
        };
        const auto picture = [&] {
            return upload(*own, make_picture({{52, 37}, rgba8}, Content::noise, random).view());
        };
        const Image a = picture(), b = picture();
        const Expression result = chain(lazy(a), lazy(b));
        EXPECT_EQ(steps_in(result), 1) << result.explain();
        EXPECT_NE(result.explain().find("convolve, scale, multiply, x, add, x, absolute_difference in one kernel"),
                  std::string::npos);
        EXPECT_TRUE(same_bytes(download(result.evaluate()), download(chain(a, b))));
    }
}

TEST(FusedKernels, WhatCannotShareAKernelIsAStepOfItsOwn) {
    const Image image(device(), {{30, 20}, r32f});
    fill(image, {2});
    const Kernel with_type(device(),
                           "typedef float4 Pixel; PIXEL_KERNEL void f(Position at, INPUT(a), OUTPUT(b)) { write(b, 2 * "
                           "read(a, at.x, at.y)); }");
    const Expression doubled = with_type(with_type(lazy(image)));
    EXPECT_EQ(steps_in(doubled), 2);
    EXPECT_EQ(steps_in(convolve(scale(lazy(image), {2}), blur_filter)), 2);
    EXPECT_EQ(statistics(device(), doubled)[0].mean, 8);
}

TEST(FusedKernels, AStrayReadIsStillAnError) {
    const Kernel stray(device(),
                       "PIXEL_KERNEL void f(Position at, INPUT(a), OUTPUT(b)) { write(b, read(a, at.x + 1, at.y)); }");
    const Image image(device(), {{30, 20}, r32f});
    EXPECT_TRUE(
        fails(ErrorKind::argument, "read outside its halo", [&] { (void)stray(scale(lazy(image), {2})).evaluate(); }));
}

}  // namespace
}  // namespace pelwave::test
