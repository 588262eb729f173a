// What OpenCL programmers bring with them: structs, buffers, work-item functions and whole kernels.
#include "runtime/places.hpp"

namespace pelwave::test {
namespace {

struct Spot {
    float gain;
    std::int32_t x, y;
};

Image noise_image(const Device& own, const Shape& shape, const UploadOptions& options = {}) {
    Random random(50);
    return upload(own, make_picture(shape, Content::noise, random).view(), options);
}

TEST(KernelArguments, StructsGoByValueAndInTables) {
    const Kernel spots(device(), R"(
        typedef struct { float gain; int x, y; } Spot;
        PIXEL_KERNEL void mark(Position at, OUTPUT(b), const Spot one, __constant Spot* more) {
            write(b, at.x == one.x && at.y == one.y ? one.gain : at.x == more[1].x ? more[1].gain : 0);
        })");
    const Image image(device(), {{9, 5}, r32f});
    const std::vector<Spot> more{{1, 1, 1}, {0.5, 7, 0}};
    spots.run({image, Spot{3, 2, 4}, more});
    EXPECT_TRUE(holds(download(image), [](auto x, auto y, auto...) {
        return x == 2 && y == 4 ? 3 : x == 7 ? 0.5 : 0;
    }));
    EXPECT_TRUE(fails(ErrorKind::argument, "the_size_of_one_on_the_host_differs", [&] {
        spots.run({image, Point(), more});
    }));
    EXPECT_TRUE(fails(ErrorKind::argument, "takes one struct", [&] { spots.run({image, more, more}); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "takes the bytes of Spot", [&] { spots.run({image, 1, more}); }));
}

TEST(KernelArguments, BuffersAreWrittenAcrossPieces) {
    const Kernel sum_columns(tiny_device(), R"(
        PIXEL_KERNEL void sum(Position at, INPUT(a), volatile __global int* sums) { atomic_add(sums + at.x, read_int(a, at.x, at.y).x); })");
    const Image image = noise_image(tiny_device(), {{50, 21}, r8}, {.storage = Storage::image});
    const HostImage content = download(image);
    std::vector<std::int32_t> sums(50, 1), expected = sums;
    for (std::size_t index = 0; index < content.bytes().size(); ++index)
        expected[index % 50] += std::to_integer<int>(content.bytes()[index]);
    const Image on_device = upload(tiny_device(), view(sums, {50}), {.storage = Storage::buffer});
    sum_columns.run({image, WritableBuffer(sums)});
    EXPECT_EQ(sums, expected);
    sum_columns.run({image, on_device});
    EXPECT_TRUE(agree(view(expected, {50}), download(on_device).view()));
    EXPECT_TRUE(fails(ErrorKind::argument, "takes a WritableBuffer", [&] { sum_columns.run({image, sums}); }));
    std::vector<double> wide(50);
    EXPECT_TRUE(fails(ErrorKind::argument, "items of 8 bytes", [&] {
        sum_columns.run({image, WritableBuffer(wide)});
    }));
}

TEST(KernelArguments, SmallerOutputsTakeTheFirstCallOfEachBlock) {
    Random random(51);
    for (int round = 0; round < rounds(8, 2); ++round) {
        const Device& own = tiny_device(round < 2);
        const Kernel place(own,
                           "PIXEL_KERNEL void f(Position at, OUTPUT(small), OUTPUT(large)) { write(large, at.x); "
                           "write(small, at.x + 100 * at.y); }");
        const Extent size{random.size(9, 70), random.size(9, 30)};
        const int across = round < 2 ? 2 : 1 << random.small(0, 3),
                  down = round < 2 ? 1 + round : 1 << random.small(1, 2);
        const Format numbers(SampleType::u16);
        const auto where = [&] {
            return round < 2 ? Place::buffer : static_cast<Place>(random.small(0, place_count - 1));
        };
        const PlacedPicture large(own, Shape{size, numbers}, where(), random);
        const PlacedPicture small(own,
                                  Shape{{(size.width + across - 1) / across, (size.height + down - 1) / down}, numbers},
                                  where(), random);
        place.run({small.output(), large.output()});
        EXPECT_TRUE(holds(large.content(), [](auto x, auto...) { return x; }));
        EXPECT_TRUE(holds(small.content(), [&](auto x, auto y, auto...) { return across * x + 100 * down * y; }));
    }
}

TEST(KernelArguments, ACallCanReturnAnotherSize) {
    const Kernel halve(
        device(),
        "PIXEL_KERNEL void xyz(Position at, INPUT(a), OUTPUT(b)) { write(b, read(a, 2 * at.x, at.y).xyz.xyzx); }",
        {.footprint =
             [](Region own, std::size_t) {
                 return Region{{2 * own.x.begin, 2 * own.x.end}, own.y};
             },
         .size =
             [](Extent input) {
                 return Extent{input.width / 2, input.height};
             }});
    const Image image = noise_image(device(), {{20, 6}, rgb8});
    const HostImage content = download(image), half = download(halve(image));
    EXPECT_EQ(half.shape().extent, (Extent{10, 6}));
    EXPECT_TRUE(holds(half, [&](auto x, auto... rest) { return ValueTwin(content.view()).at(2 * x, rest...); }));
}

TEST(KernelArguments, TheGlobalIdIsThePixelAtEverySize) {
    const char* const source = R"(
        int column(void) { return get_global_id(0); }
        INLINE float2 place(float scale) { return (float2)(column(), get_global_id(1) * scale); }
        PIXEL_KERNEL void f(Position at, OUTPUT(b)) { write(b, ((float4)(place(2), get_global_size(0), get_global_size(1)))); })";
    for (const auto& [own, size] : {std::pair(&device(), Extent{301, 300}), {&tiny_device(), {50, 21}}}) {
        const Image image(*own, {size, Format(SampleType::u16, 4)});
        Kernel(*own, source).run({image});
        const Region all = Region::of(size);
        EXPECT_TRUE(holds(download(image), [&](auto x, auto y, auto, int c) {
            return std::array{x, 2 * y, all.x.end, all.y.end}.at(c);
        }));
    }
}

TEST(KernelArguments, FixedPointResultsAreFittedAnew) {
    const Image image(device(), {{4, 4}, Format::fitted_to({-1, 3})});
    fill(image, {2.5});
    EXPECT_NEAR(statistics(add(image, image))[0].mean, 5, 1e-3);
    EXPECT_NEAR(statistics(multiply(image, image))[0].mean, 6.25, 1e-3);
    EXPECT_NEAR(statistics(subtract(image, add(image, image)))[0].mean, -2.5, 1e-3);
}

const char* const plain_source = R"(
    __kernel void shift(__read_only image2d_t in, __write_only image2d_t out, sampler_t sampler, const float2 by) {
        const int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, at, read_imagef(in, sampler, convert_float2(at) + 0.5f + by));
    }
    kernel __attribute__((reqd_work_group_size(4, 1, 1))) void reverse(global unsigned char* pixels, local uchar* shared, global uint* count) {
        const size_t own = get_global_id(1) * get_global_size(0) + get_global_id(0);
        shared[get_local_id(0)] = pixels[own];
        barrier(CLK_LOCAL_MEM_FENCE);
        pixels[own] = shared[3 - get_local_id(0)];
        atomic_inc(count);
    })";

TEST(PlainKernels, ImagesOfAnyStorageMeetImage2d) {
    const PlainKernel shift(device(), plain_source, "shift");
    for (const UploadOptions& options :
         {UploadOptions{.storage = Storage::buffer}, {.storage = Storage::image}, {.true_texels = true}}) {
        for (const Format& format : {rgba8, rgba16f}) {
            const Image source =
                noise_image(device(), {{13, 9}, rgba8}, {format, options.storage, {}, options.true_texels});
            const Image target(device(), source.shape(), {options.storage, {}, options.true_texels});
            shift.run({13, 9}, {source, target, Sampler{}, std::array{2, -1}});
            const HostImage content = download(source);
            EXPECT_TRUE(holds(download(target), [&](auto x, auto y, auto z, int c) {
                return ValueTwin(content.view()).at(x + 2, y - 1, z, c);
            })) << source.explain();
        }
    }
}

TEST(PlainKernels, PointersFindPackedRowsAndLocalMemory) {
    const Image image = noise_image(device(), {{12, 5}, r8});
    const HostImage content = download(image);
    std::array<std::uint32_t, 1> count{};
    const PlainKernel reverse(device(), plain_source, "reverse");
    reverse.run({12, 5}, {image, LocalMemory{4}, WritableBuffer(count)}, Extent{4});
    EXPECT_TRUE(
        holds(download(image), [&](auto x, auto... rest) { return ValueTwin(content.view()).at(x ^ 3, rest...); }));
    EXPECT_EQ(count[0], 60);
    EXPECT_TRUE(fails(ErrorKind::argument, "takes a LocalMemory", [&] {
        reverse.run({12}, {image, 4, image}, Extent{4});
    }));
    EXPECT_TRUE(fails(ErrorKind::argument, "no multiple", [&] { reverse.run({10}, {image, 4, image}, Extent{4}); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "one must be named", [&] { PlainKernel(device(), plain_source); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "oops", [&] { PlainKernel(device(), "kernel void f() { oops; }"); }));
}

TEST(PlainKernels, WhatNoOpenClImageHoldsIsRefused) {
    EXPECT_TRUE(fails(ErrorKind::unsupported, "no OpenCL image whose texels", [&] {
        Image(device(), {{4, 4}, Format::fitted_to({0, 1})}, {.true_texels = true});
    }));
    const Image wide(tiny_device(), {{30, 4}, rgba8});
    EXPECT_TRUE(fails(ErrorKind::limit, "a Kernel takes any", [&] {
        PlainKernel(tiny_device(), plain_source, "shift").run({1}, {wide, wide, Sampler(), std::array{0, 0}});
    }));
}

TEST(PlainKernels, AnRgbaImageShowsTheGreysThatItHolds) {
    for (const Storage storage : {Storage::buffer, Storage::image}) {
        for (const Format& format : {rgba8, Format(SampleType::u32, 4)}) {
            const Image packed =
                noise_image(tiny_device(), {{30, 7}, format}, {.storage = storage}).crop({1, 1, 28, 6});
            const HostImage content = download(packed);
            const Image greys = packed.as_greys(r8);
            EXPECT_TRUE(agree(HostView(content.bytes(), greys.shape()), download(greys).view()));
            fill(greys.crop({format.pixel_bytes(), 0, 1, 1}), {0});
            content.bytes()[format.pixel_bytes()] = std::byte{0};
            EXPECT_TRUE(same_bytes(download(packed), content));
        }
    }
    EXPECT_TRUE(fails(ErrorKind::argument, "cannot be viewed as greys", [&] {
        (void)Image(device(), {{4, 4}, rgba8}).as_greys(r32f);
    }));
}

}  // namespace
}  // namespace pelwave::test
