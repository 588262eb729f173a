#include <pelwave/error.hpp>
#include <pelwave/export.hpp>
#include <pelwave/format.hpp>
#include <pelwave/frame_layout.hpp>
#include <pelwave/geometry.hpp>
#include <pelwave/host_view.hpp>
#include <pelwave/metadata.hpp>
#include <pelwave/sample_type.hpp>
#include <pelwave/shape.hpp>

#include "common.hpp"

#if !defined(PELWAVE_API) || !defined(PELWAVE_HIDDEN)
#error "export.hpp has lost a macro"
#endif

namespace released {
namespace {

TEST(ReleasedValues, Errors) {
    using enum ErrorKind;
    EXPECT_TRUE(all_differ(argument, unsupported, corrupt, cut_short, limit, memory, device, file));
    const Error error(corrupt, "why");
    const std::runtime_error& base = error;
    EXPECT_STREQ(base.what(), "why");
    EXPECT_EQ(error.kind(), corrupt);
}

TEST(ReleasedValues, Geometry) {
    Extent extent{.width = 2, .height = 3, .depth = 4};
    extent[2] = 5;
    EXPECT_EQ(extent.pixels(), 30U);
    EXPECT_EQ(std::as_const(extent)[1], 3U);
    EXPECT_EQ(Extent(), (Extent{0, 1, 1}));
    EXPECT_EQ((Point{.x = 1, .y = 2, .z = 0}), (Point{1, 2}));

    const auto fields = [](const Box& box) {
        return std::tuple(box.x, box.y, box.width, box.height, box.z, box.depth);
    };
    EXPECT_EQ(fields(Box::at({6, 7, 8}, extent)),
              fields({.x = 6, .y = 7, .width = 2, .height = 3, .z = 8, .depth = 5}));
    EXPECT_EQ(fields({}), fields({0, 0, 0, 1, 0, 1}));

    const Interval interval{.begin = 0, .end = 3};
    EXPECT_EQ(interval.size(), 3);
    EXPECT_EQ(interval.widened(2), (Interval{-2, 5}));
    Region region = Region::of(extent);
    region[2] = {};
    EXPECT_EQ(region, (Region{.x = {0, 2}, .y = interval, .z = {0, 1}}));
    EXPECT_EQ(std::as_const(region)[1], interval);

    static_assert((-Bytes(4U)).count() == -4 && Bytes() == Bytes(0));
}

TEST(ReleasedValues, SampleTypes) {
    using enum SampleType;
    static_assert(sample_type_of<std::uint8_t>() == u8 && sample_type_of<std::int8_t>() == i8);
    static_assert(sample_type_of<std::uint16_t>() == u16 && sample_type_of<std::int16_t>() == i16);
    static_assert(sample_type_of<std::uint32_t>() == u32 && sample_type_of<std::int32_t>() == i32);
    static_assert(sample_type_of<std::int64_t>() == i64 && size_of(i64) == 8);
    static_assert(sample_type_of<Half>() == f16 && sample_type_of<float>() == f32);
    EXPECT_TRUE(visit_sample_type(f16, [](auto zero) { return std::is_same_v<decltype(zero), Half>; }));
    EXPECT_EQ(Half().bits, 0);
    EXPECT_EQ(Half(1.5).bits, 0x3E00);
    EXPECT_EQ(static_cast<double>(Half(2049.0)), 2048);
}

TEST(ReleasedValues, Formats) {
    const Format twelve = Format::integer(12, true, 3);
    EXPECT_EQ(twelve, Format(SampleType::i16, 3, 12));
    EXPECT_EQ(Format::integer(8), Format());
    EXPECT_EQ(std::tuple(twelve.type(), twelve.channels(), twelve.bits(), twelve.meaning(), twelve.pixel_bytes()),
              std::tuple(SampleType::i16, 3, 12, Meaning::itself, 6U));
    EXPECT_EQ(std::pair(twelve.minimum(), twelve.maximum()), (std::pair<std::int64_t, std::int64_t>(-2048, 2047)));
    EXPECT_TRUE(twelve.is_signed() && !twelve.is_float() && !twelve.is_blue_first());

    const Format fixed = Format::fixed_point(0.5F, -3, 2);
    EXPECT_EQ(std::tuple(fixed.meaning(), fixed.scale(), fixed.offset(), fixed.channels()),
              std::tuple(Meaning::fixed_point, 0.5, -3.0, 2));
    EXPECT_EQ(Format::fixed_point(1, 0).type(), SampleType::u16);
    const Format fitted = Format::fitted_to(ValueRange{.least = 1, .greatest = 9});
    EXPECT_NEAR(fitted.offset(), 1, 0.01);
    EXPECT_NEAR(fitted.offset() + fitted.scale() * 65535, 9, 0.01);
    EXPECT_EQ(Format::fitted_to({0, 1}, 3).channels(), 3);

    EXPECT_EQ(r8, Format().normalised());
    EXPECT_EQ(r8.meaning(), Meaning::normalised);
    EXPECT_EQ(rgb8, Format(SampleType::u8, 3).normalised());
    EXPECT_EQ(bgra8, rgba8.blue_first());
    EXPECT_TRUE(bgra8.is_blue_first());
    std::vector<std::size_t> float_bytes;
    for (const Format& format : {r16f, rgb16f, rgba16f, r32f, rgb32f, rgba32f}) {
        if (format.is_float()) float_bytes.push_back(format.pixel_bytes());
    }
    EXPECT_EQ(float_bytes, (std::vector<std::size_t>{2, 6, 8, 4, 12, 16}));
    EXPECT_NE(to_string(rgba8), to_string(bgra8));
}

TEST(ReleasedValues, Shapes) {
    using enum Dimensions;
    EXPECT_TRUE(all_differ(d1, d1_array, d2, d2_array, d3));
    const Shape shape{.extent = {4, 3, 2}, .format = r16f, .planes = 5, .dimensions = d3};
    EXPECT_EQ(shape, (Shape{{4, 3, 2}, r16f, 5}));
    EXPECT_EQ(rgb_shape.dimensions, d2);
    EXPECT_EQ(std::tuple(shape.components(), shape.row_bytes(), shape.packed_bytes()), std::tuple(5, 8U, 240U));
    EXPECT_NE(to_string(shape), to_string(rgb_shape));

    const Pitches pitches{.row = Bytes(1), .slice = Bytes(10), .plane = Bytes(100)};
    EXPECT_EQ(pitches.offset_of(1, 2, 3), 321);
    EXPECT_NE(pitches, Pitches());
}

TEST(ReleasedValues, HostViews) {
    std::vector<std::uint8_t> numbers{1, 2, 3, 4, 5, 6, 7, 8};
    const WritableView writable = view(numbers, {4, 2});
    const HostView constant = view(std::as_const(numbers), {4, 2});
    EXPECT_EQ(view(numbers, {2, 2}, 2, 5).shape(), (Shape{{2, 2}, Format(SampleType::u8, 2, 5)}));
    EXPECT_EQ(constant.pitches().row, Bytes(4));
    EXPECT_EQ(*constant.row(1), std::byte{5});
    EXPECT_EQ(samples(constant.crop({1, 0, 2, 2}).upside_down()), (Samples{6, 7, 2, 3}));
    EXPECT_EQ(constant.as(Dimensions::d1_array).as(r8).shape(), (Shape{{4, 2}, r8, 1, Dimensions::d1_array}));
    *writable.crop({1, 0, 2, 2}).upside_down().as(r8).as(Dimensions::d2).row(0, 0, 0) = std::byte{60};
    EXPECT_EQ(numbers[5], 60);

    const std::span memory = std::as_writable_bytes(std::span(numbers));
    const HostView planes(memory, {{2, 1, 2}, Format(), 2});
    EXPECT_EQ(planes.sample(1, 0, 1, 1), 8);
    EXPECT_EQ(*planes.row(0, 1, 0), std::byte{5});
    EXPECT_EQ(HostView(memory, {{1, 2}}, {.row = -Bytes(4)}).sample(0, 0), 5);
    EXPECT_EQ(WritableView(memory, {{1, 2}}, {.row = Bytes(2)}).sample(0, 1), 3);
    EXPECT_EQ(failure_of([&] { return WritableView(memory, {{3, 3}}); }), ErrorKind::argument);

    for (const HostImage& picture : {HostImage(rgb_shape), HostImage(device(), rgb_shape)}) {
        EXPECT_EQ(picture.shape(), rgb_shape);
        EXPECT_EQ(picture.bytes().size(), rgb_shape.packed_bytes());
        EXPECT_EQ(picture.view().row(0), picture.bytes().data());
    }
}

TEST(ReleasedValues, FrameLayouts) {
    using enum Packing;
    EXPECT_TRUE(all_differ(low_bits, high_bits, three_high, three_low, continuous));
    const FrameLayout stored{.extent = {1, 2},
                             .components = 1,
                             .bits = 12,
                             .is_signed = false,
                             .is_ycbcr = false,
                             .chroma_spacing = {1, 1},
                             .interleaved = true,
                             .big_endian = true,
                             .packing = high_bits,
                             .row_padding = 2,
                             .bottom_up = true};
    validate(stored);
    EXPECT_EQ(std::pair(stored.row_bytes(), stored.bytes()), (std::pair<std::size_t, std::size_t>(4, 8)));
    EXPECT_TRUE(!stored.is_plain() && stored.plain().is_plain() && stored.plain() != stored);
    ByteVector plain(4);
    unpack(stored, ByteVector{0x12, 0x30, 0, 0, 0x45, 0x60, 0, 0}, plain);
    EXPECT_EQ(samples(stored.plain().plane(plain)), (Samples{0x456, 0x123}));

    const FrameLayout video{.extent = {3, 3}, .components = 3, .is_ycbcr = true, .chroma_spacing = {2, 2}};
    EXPECT_TRUE(video.is_subsampled());
    EXPECT_EQ(video.spacing_of(1), (Extent{2, 2}));
    EXPECT_EQ(video.extent_of(2), (Extent{2, 2}));
    const ByteVector frame{0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8};
    EXPECT_EQ(samples(video.plane(frame, 2)), (Samples{5, 6, 7, 8}));
    EXPECT_NE(to_string(video), to_string(stored));
    EXPECT_EQ(layout_of(rgb_shape), (FrameLayout{.extent = size, .components = 3, .interleaved = true}));
    EXPECT_EQ(failure_of([] { validate(FrameLayout{.extent = size, .components = 0}); }), ErrorKind::argument);
}

TEST(ReleasedValues, MetadataAndColourSpaces) {
    using enum ColourSpace;
    static_assert(colour_count(grey) == 1 && colour_count(rgb) == 3 && colour_count(sycc) == 3);
    static_assert(colour_count(cmyk) == 4 && colour_count(unknown) == 0 && colour_count(other) == 0);
    EXPECT_TRUE(all_differ(Alpha::none, Alpha::straight, Alpha::premultiplied));
    const Metadata metadata{.colour_space = rgb,
                            .icc_profile = {1},
                            .alpha = Alpha::straight,
                            .resolution = Resolution{.x = 1, .y = 2},
                            .xmp = "<x/>",
                            .exif = {2},
                            .geotiff = {3}};
    EXPECT_EQ(metadata.resolution, (Resolution{1, 2}));
    EXPECT_NE(metadata, Metadata());
    EXPECT_NE(to_string(metadata), to_string(Metadata()));
}

}  // namespace
}  // namespace released
