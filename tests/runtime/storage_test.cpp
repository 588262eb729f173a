#include <algorithm>
#include <array>
#include <numeric>

#include "device/opencl.hpp"
#include "runtime/places.hpp"
#include "support/files.hpp"

namespace pelwave::test {
namespace {

testing::AssertionResult explains(const Image& image, Storage storage, const std::string& words) {
    if (image.storage() == storage && image.explain().find(words) != std::string::npos)
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << to_string(image.storage()) << ": " << image.explain();
}

detail::OwnedMemory own_image(cl_mem_object_type type, cl_image_format format, const Extent& size,
                              cl_mem_flags access) {
    cl_image_desc description{};
    description.image_type = type;
    description.image_width = size.width;
    description.image_height = size.height;
    description.image_depth = size.depth;
    description.image_array_size = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? size.height : size.depth;
    return detail::OwnedMemory(
        detail::create("make an image", clCreateImage, device().context(), access, &format, &description, nullptr));
}

/// Through OpenCL alone.
std::vector<std::byte> texels_in(cl_mem image, const Extent& size, std::size_t texel_bytes) {
    std::vector<std::byte> bytes(size.pixels() * texel_bytes);
    const std::array<std::size_t, 3> origin{};
    const std::array region{size.width, size.height, size.depth};
    detail::check(clEnqueueReadImage(device().queue(), image, CL_TRUE, origin.data(), region.data(), 0, 0, bytes.data(),
                                     0, nullptr, nullptr),
                  "read an image");
    return bytes;
}

TEST(Storage, WhatTheDeviceLacksGoesToAStorageThatHoldsIt) {
    const Shape grey{{40, 6}, r8};
    EXPECT_TRUE(explains(Image(device(), grey), Storage::buffer, "in one buffer. That is the default"));
    EXPECT_TRUE(
        explains(Image(device(), grey, {Storage::image}), Storage::image, "one 2D R unorm8 image. The caller asked"));
    EXPECT_TRUE(explains(Image(device(), grey, {Storage::packed_16}), Storage::packed_16, "with 16 greys a texel"));
    EXPECT_TRUE(explains(Image(device(), {{4, 4}, rgb8}, {Storage::packed_4}), Storage::image,
                         "Only greys can be packed. The device has no such texels of 3"));
    EXPECT_TRUE(
        explains(Image(device(), {{4, 4}, Format(SampleType::i64)}, {Storage::image}), Storage::buffer, "64-bit"));
    EXPECT_TRUE(explains(Image(tiny_device(), grey, {Storage::image}), Storage::image,
                         "6 tiles of up to 16x5x1. The caller asked for image storage. It is past"));
    EXPECT_TRUE(explains(Image(tiny_device(), {{100, 100}, r8}), Storage::buffer, "largest allocation is 4096 bytes"));
    EXPECT_TRUE(
        explains(Image(open_device({.limits = {.image = {0}}}), grey, {Storage::image}), Storage::buffer, "no images"));

    Random random(1);
    const HostImage picture = make_picture(grey, Content::noise, random);
    const Image padded = upload(open_device({.limits = {.four_channel_images_only = true}}), picture.view(),
                                {.storage = Storage::image});
    EXPECT_TRUE(explains(padded, Storage::image, "RGBA"));
    EXPECT_TRUE(same_bytes(download(padded), picture));
    EXPECT_TRUE(fails(ErrorKind::argument, "6 memory objects",
                      [&] { (void)Image(tiny_device(), grey, {Storage::image}).tile(); }));
}

TEST(Storage, KeepsEveryBitOfHalvesFloatsAndNormalisedNumbers) {
    std::vector<std::uint16_t> patterns(2 * 65536);
    for (std::size_t i = 0; i < patterns.size(); ++i) patterns[i] = i % 2 == 1 ? i / 2 : i / 2 * 7;
    const Device shared_kernels = open_device({.specialise_from_pixels = UINT64_MAX});
    for (const Format& format : {rgba16f, r16f, r32f, rgba32f, rgba8, bgra8, Format(SampleType::u16, 2).normalised(),
                                 Format(SampleType::i16).normalised(), Format(SampleType::i8, 4).normalised()}) {
        const HostView source(std::as_bytes(std::span(patterns)), {{256, 1024 / format.pixel_bytes()}, format});
        for (const Storage storage : {Storage::image, Storage::packed_4, Storage::packed_16}) {
            const Image image = upload(shared_kernels, source, {.storage = storage});
            EXPECT_TRUE(std::ranges::equal(download(image).bytes(), std::as_bytes(std::span(patterns))))
                << image.explain();
        }
    }
}

TEST(Storage, TheCallerFindsThePixelsInTheMemoryObject) {
    Random random(2);
    for (const auto& [format, storage, texel_bytes] : {std::tuple(bgra8, Storage::image, 4),
                                                       {r32f, Storage::image, 4},
                                                       {r8, Storage::packed_4, 4},
                                                       {r16f, Storage::packed_16, 16}}) {
        const HostImage picture = make_picture({{32, 3}, format}, Content::noise, random);
        const Image image = upload(device(), picture.view(), {.storage = storage});
        const Extent texels{picture.shape().row_bytes() / texel_bytes, 3};
        EXPECT_TRUE(std::ranges::equal(texels_in(image.tile().memory, texels, texel_bytes), picture.bytes()))
            << image.explain();
        const ImageTile part = image.crop({5, 1, 4, 2}).upside_down().tile();
        EXPECT_EQ(part.corner, (Point{5, 2}));
        EXPECT_TRUE(part.upside_down);
    }
}

TEST(Storage, TheCallersOwnImagesOfEveryKindAreReadAndWritten) {
    Random random(3);
    const std::array<cl_mem_object_type, 5> types{CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE1D_ARRAY,
                                                  CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY,
                                                  CL_MEM_OBJECT_IMAGE3D};
    const std::array<std::pair<cl_image_format, Format>, 4> formats{
        {{{CL_BGRA, CL_UNORM_INT8}, bgra8},
         {{CL_RGBA, CL_HALF_FLOAT}, rgba16f},
         {{CL_R, CL_SIGNED_INT16}, Format(SampleType::i16)},
         {{CL_RGBA, CL_SNORM_INT8}, Format(SampleType::i8, 4).normalised()}}};
    for (int round = 0; round < 60; ++round) {
        const int kind = round % 5;
        const cl_image_format& texel = formats.at(round % 4).first;
        const Format& format = formats.at(round % 4).second;
        const cl_mem_flags access = std::array{CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY}.at(round % 3);
        const Shape shape{{9, kind == 0 ? 1U : 4U, kind >= 3 ? 3U : 1U}, format, 1, static_cast<Dimensions>(kind)};
        const HostImage picture =
            make_picture(shape, [&](auto, auto, int) { return random.small(format.is_signed() ? -127 : 0, 127); });
        const detail::OwnedMemory memory = own_image(types.at(kind), texel, shape.extent, access);
        const Image image = Image::wrap(device(), memory.get());
        SCOPED_TRACE(testing::Message() << round << ": " << image.explain());
        ASSERT_EQ(image.shape(), shape);
        upload(picture.view().upside_down(), image.upside_down());
        EXPECT_TRUE(std::ranges::equal(texels_in(memory.get(), shape.extent, format.pixel_bytes()), picture.bytes()));
        const Box box{2, shape.extent.height / 2, 5, (shape.extent.height + 1) / 2, 0, shape.extent.depth};
        EXPECT_TRUE(agree(picture.view().crop(box).upside_down(), download(image.crop(box).upside_down()).view()));
    }
}

TEST(Storage, RgbInAnOpenClImageGoesToThreeGreysToWaveletsAndBackExactly) {
    Random random(4);
    const HostImage picture = make_picture({{75, 50}, Format(SampleType::u8, 3)}, Content::noise, random);
    const Image rgb = upload(device(), picture.view(), {.storage = Storage::image});
    YuvPlanes greys = rgb_to_yuv(rgb, ColourTransform::reversible);
    for (Image* grey : {&greys.y, &greys.u, &greys.v}) {
        EXPECT_EQ(detail::query<cl_mem_object_type>(clGetMemObjectInfo, grey->tile().memory, CL_MEM_TYPE),
                  CL_MEM_OBJECT_IMAGE2D);
        *grey = inverse_wavelet(forward_wavelet(*grey));
    }
    const Image back = yuv_to_rgb(greys, ColourTransform::reversible, rgb.shape().format);
    EXPECT_EQ(back.storage(), Storage::image);
    EXPECT_TRUE(same_bytes(download(back), picture));
}

TEST(Storage, TheCallersOwnBufferIsWrappedWithItsPitches) {
    std::vector<std::uint16_t> numbers(20);
    std::iota(numbers.begin(), numbers.end(), 0);
    const auto make_buffer = [&](cl_mem_flags access) {
        return detail::OwnedMemory(detail::create("make a buffer", clCreateBuffer, device().context(),
                                                  access | CL_MEM_COPY_HOST_PTR, 40, numbers.data()));
    };
    const Shape shape{{2, 3}, Format(SampleType::u16)};
    const Image image =
        Image::wrap(device(), make_buffer(CL_MEM_READ_ONLY).get(), shape, {.row = Bytes(-10)}, Bytes(2));
    EXPECT_EQ(samples_of(download(add(image, image)).view()), (std::vector<double>{22, 24, 12, 14, 2, 4}));

    const auto refused = [](const std::string& words, const std::function<void()>& work) {
        return fails(ErrorKind::argument, words, work);
    };
    const detail::OwnedMemory buffer = make_buffer(CL_MEM_READ_WRITE);
    EXPECT_TRUE(refused("CL_MEM_READ_ONLY", [&] { fill(image, {1}); }));
    EXPECT_TRUE(refused("needs 44 bytes from offset 0, but the buffer has 40",
                        [&] { Image::wrap(device(), buffer.get(), shape, {Bytes(20)}); }));
    EXPECT_TRUE(refused("multiples of 2 bytes", [&] { Image::wrap(device(), buffer.get(), shape, {Bytes(5)}); }));
    EXPECT_TRUE(refused("with a shape", [&] { Image::wrap(device(), buffer.get()); }));
    EXPECT_TRUE(refused("another context", [&] { Image::wrap(tiny_device(), buffer.get(), shape); }));
}

TEST(Storage, TheCodecTakesAndFillsTiledImages) {
    Random random(5);
    const Device narrow = open_device({.limits = {.image = {32, 16}}});
    const HostImage picture = make_picture({{70, 40}, Format(SampleType::u8, 3)}, Content::smooth, random);
    const Codestream bytes = Encoder(narrow).encode(upload(narrow, picture.view(), {.storage = Storage::image}));
    EXPECT_TRUE(std::ranges::equal(bytes.bytes(), Encoder(narrow).encode(picture.view()).bytes()));
    const Image target(narrow, picture.shape(), {Storage::image});
    Decoder(narrow).decode(bytes.bytes(), target);
    EXPECT_TRUE(same_bytes(download(target), picture));
}

TEST(Tuning, IsSavedForTheDeviceAndGuidesLaterImages) {
    const TemporaryFolder folder;
    // The command's test measures every storage; with buffers alone this one is quick.
    const Tuning tuning = tune(open_device({.cache_folder = folder.path(), .limits = {.image = {0}}}), Extent{32, 32});
    const auto image_for = [&](Use use, const Format& format) {
        return Image(open_device({.cache_folder = folder.path()}), {{8, 8}, format}, {.use = use});
    };
    ASSERT_EQ(std::ranges::count(tuning.speeds, true, &StorageSpeed::is_chosen), 9);
    EXPECT_TRUE(explains(image_for(Use::sampling, r32f), Storage::buffer, "Tuning chose"));

    write_file(
        tuning.file,
        bytes_of("pelwave-tuning 1\r\nsampling.grey8 packed_4\r\npointwise.colour image\r\nlater.kind other\r\n"));
    EXPECT_TRUE(explains(image_for(Use::sampling, r8), Storage::packed_4, "for sampling work"));
    EXPECT_TRUE(explains(image_for(Use::pointwise, rgba16f), Storage::image, "for pointwise work"));
    EXPECT_TRUE(explains(image_for(Use::pointwise, rgb8), Storage::buffer, "default for such pictures"));
    write_file(tuning.file, bytes_of("pelwave-tuning 12\nsampling.grey8 packed_4\n"));
    EXPECT_TRUE(explains(image_for(Use::sampling, r8), Storage::buffer, "not been tuned"));
}

}  // namespace
}  // namespace pelwave::test
