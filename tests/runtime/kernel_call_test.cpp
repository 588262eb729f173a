#include <cmath>

#include "runtime/places.hpp"

namespace pelwave::test {
namespace {

TEST(KernelCalls, TakeSeveralPicturesNumbersVectorsAndTables) {
    const std::string source =
        "\xEF\xBB\xBF"
        R"(
        // PIXEL_KERNEL in a comment does not count.
        INLINE float left(INPUT(a), int x, int y) { return read(a, x - 1, y).x; }

        PIXEL_KERNEL void mix(const Position at, OUTPUT(first), INPUT(a), const float gain /* , int no */, INPUT(b),
                              OUTPUT(second), __global const int3* restrict table, __constant uchar* bytes, long big) {
            write(first, gain * left(PASS(a), at.x, at.y) + read(b, at.x, at.y).w + OFFSET);
            write_long(second, big + table[at.x].z + bytes[1] + 1000 * width_of(b));
        })";
    const std::vector<std::uint8_t> a{10, 20};
    const std::vector<float> b{0, 0, 0, 1, 0, 0, 0, 2};
    std::vector<float> first(2);
    std::vector<std::int64_t> second(2);
    const std::int64_t big = (std::int64_t{1} << 60) + 1;
    Kernel(device(), source, {.halo = 1, .border = Border::wrap, .defines = {{"OFFSET", "0.25f"}}})
        .run({view(first, {2}), view(a, {2}), 0.5, view(b, {2}, 4), view(second, {2}), std::vector{1, 2, 3, 4, 5, -6},
              std::array{7, 200}, big});
    EXPECT_EQ(first, (std::vector<float>{11.25, 7.25}));
    EXPECT_EQ(second, (std::vector{big + 2203, big + 2194}));
}

TEST(KernelCalls, ChainsReuseTheirMemoryAndKeepTheStorage) {
    const Device own = open_device({});
    const Kernel shift(own,
                       "PIXEL_KERNEL void shift(Position at, INPUT(a), OUTPUT(b), float more) { write(b, read(a, at.x "
                       "- 1, at.y) + more); }",
                       {.halo = 1, .border = Border::wrap});
    const std::vector<float> start{1, 2, 3};
    Image image = shift(shift(upload(own, view(start, {3}), {.storage = Storage::image}), 1), 1);
    image = shift(image, 1);
    const std::uint64_t held = own.memory_use().most_held;
    for (int step = 0; step < 31; ++step) image = shift(image, 1);
    EXPECT_EQ(own.memory_use().most_held, held);
    EXPECT_EQ(image.storage(), Storage::image);
    EXPECT_EQ(samples_of(download(image).view()), (std::vector<double>{37, 35, 36}));
}

TEST(ReductionKernels, AreExactWhateverTheOrder) {
    const std::string source = R"(
        PIXEL_KERNEL void reduce(Position at, INPUT(a), SUM(sum), RANGE(range), INT_RANGE(places), COUNTS(counts)) {
            const float value = read(a, at.x, at.y).x;
            sum_add(sum, ((float4)(value, at.x == 0 ? INFINITY : 0, 0x1p-149f, 0)));
            sum_add_long(sum, ((long4)(0, 0, 0, -(1L << 40))));
            range_add(range, ((float4)(value, NAN, 0, 0)));
            range_add_int(places, at.x - 5);
            count_add(counts, at.x - 1);
        })";
    // Floats and doubles would both lose the small values among the large ones, which cancel.
    const std::size_t width = rounds(500, 12);
    const HostImage picture = make_picture({{width, 6}, r32f}, [](auto, auto y, int) {
        return std::array{0x1p100, 0.375, -0x1p100}.at(y % 3);
    });
    Random random(1);
    for (int round = 0; round < rounds(place_count, 2); ++round) {
        const Device& on = round == 0 ? device() : tiny_device();
        Sums sum;
        Ranges range;
        Ranges places;
        // Many bins are counted in global memory, and few in local memory.
        Counts counts{std::vector<std::uint64_t>(round == 0 ? 5000 : 7)};
        Kernel(on, source)
            .run({PlacedPicture(on, picture, static_cast<Place>(round), random).input(), sum, range, places, counts});
        const auto pixels = static_cast<double>(6 * width);
        EXPECT_EQ(sum.values, (std::vector{pixels / 8, HUGE_VAL, pixels * 0x1p-149, pixels * -0x1p40}));
        EXPECT_EQ(range.values[0].least, -0x1p100);
        EXPECT_EQ(range.values[0].greatest, 0x1p100);
        EXPECT_GT(range.values[1].least, range.values[1].greatest);
        EXPECT_EQ(places.values[0].least, -5);
        EXPECT_EQ(places.values[0].greatest, width - 6);
        for (std::size_t bin = 0; bin < counts.values.size(); ++bin)
            ASSERT_EQ(counts.values[bin], bin + 1 < width ? 6U : 0U);
    }
}

TEST(KernelCalls, AReadOutsideTheHaloOrFootprintIsAnError) {
    const std::string source =
        "PIXEL_KERNEL void far(Position at, INPUT(a), OUTPUT(b), int d) { write(b, read(a, at.x + d, at.y)); }";
    for (const bool specialised : {false, true}) {
        const Image image(tiny_device(specialised), {{20, 3}, r32f});
        const Kernel far(image.device(), source, {.halo = 1});
        EXPECT_NO_THROW(far(image, -1));
        EXPECT_TRUE(fails(ErrorKind::argument, "far read outside its halo of 1", [&] { far(image, 1 << 30); }));
    }
    const Kernel far(tiny_device(), source, {.footprint = [](const Region& own, std::size_t) { return own; }});
    EXPECT_TRUE(fails(ErrorKind::argument, "outside its footprint", [&] {
        far(Image(tiny_device(), {{5000}, r32f}), 2);
    }));
}

TEST(KernelCalls, BuildErrorsPointAtTheAuthorsLine) {
    const Image image(device(), {{2, 2}, r8});
    const std::string source =
        "PIXEL_KERNEL void wrong(Position at, INPUT(a), OUTPUT(b)) {\r\n\r\n    write(b, read(a, at.x, nowhere));\r\n}";
    EXPECT_TRUE(fails(ErrorKind::argument,
                      "my _blur_.cl:3:", [&] { Kernel(device(), source, {.name = "my \"blur\n.cl"})(image); }));

    const auto refused = [](const std::string& words, const std::string& text) {
        return fails(ErrorKind::argument, words, [&] { Kernel(device(), text); });
    };
    EXPECT_TRUE(refused("no function of the form", "__kernel void plain() {} /* PIXEL_KERNEL"));
    EXPECT_TRUE(refused("kernel:2: the function must have the form", "\nPIXEL_KERNEL void f(INPUT(a)) {}"));
    EXPECT_TRUE(
        refused("kernel:3: a parameter is", "PIXEL_KERNEL void f(Position at,\nINPUT(a),\n__local float* out) {}"));
    EXPECT_TRUE(refused("two parameters are named a", "PIXEL_KERNEL void f(Position at, INPUT(a), OUTPUT(a)) {}"));
    EXPECT_TRUE(refused("needs an INPUT or an OUTPUT", "PIXEL_KERNEL void f(Position at, int n) {}"));
    const std::string whole = "PIXEL_KERNEL void f(const Position at, INPUT(a), __constant float2* w)";
    for (std::size_t length = 0; length < whole.size(); ++length)
        EXPECT_TRUE(refused("kernel", whole.substr(0, length))) << length;
}

TEST(KernelCalls, WrongArgumentsAreNamed) {
    const Kernel kernel(device(), "PIXEL_KERNEL void f(Position at, INPUT(a), OUTPUT(b), uchar2 n) {}");
    const Image image(device(), {{2, 2}, r8});
    const std::vector<std::uint8_t> constant(4);
    const std::array two{1, 2};
    const auto refused = [&](const std::string& words, const std::vector<Argument>& arguments) {
        return fails(ErrorKind::argument, words, [&] { kernel.run(arguments); });
    };
    EXPECT_TRUE(refused("f takes 3 arguments, not 2", {image, image}));
    EXPECT_TRUE(refused("b takes an Image, a WritableView or a Consumer", {image, view(constant, {2, 2}), two}));
    EXPECT_TRUE(refused("uchar2 n takes 2 numbers", {image, image, 1}));
    EXPECT_TRUE(refused("cannot hold 256", {image, image, std::array{1, 256}}));
    EXPECT_TRUE(refused("cannot hold 0.5", {image, image, std::array{0.5, 1.0}}));
    EXPECT_TRUE(refused("with a footprint may differ", {image.crop({0, 0, 1, 1}), image, two}));
    EXPECT_TRUE(refused("another Device", {Image(tiny_device(), image.shape()), image, two}));
    EXPECT_TRUE(fails(ErrorKind::argument, "one line", [&] {
        Kernel(device(), "", {.defines = {{"A", "1\n#error"}}});
    }));
}

}  // namespace
}  // namespace pelwave::test
