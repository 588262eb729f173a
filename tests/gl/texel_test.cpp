#include "fixture.hpp"

namespace pelwave::test {
namespace {

constexpr Extent odd{37, 11};

struct Family {
    Format format;
    GLenum type;
    std::array<GLint, 4> internal;
};

TEST_F(Gl, EveryFormatAndChannelCountGoesBothWays) {
    using enum SampleType;
    const Family families[] = {{r8, GL_UNSIGNED_BYTE, {GL_R8, GL_RG8, GL_RGB8, GL_RGBA8}},
                               {Format(u16), GL_UNSIGNED_SHORT, {GL_R16, GL_RG16, GL_RGB16, GL_RGBA16}},
                               {Format(i8), GL_BYTE, {GL_R8_SNORM, GL_RG8_SNORM, GL_RGB8_SNORM, GL_RGBA8_SNORM}},
                               {Format(i16), GL_SHORT, {GL_R16_SNORM, GL_RG16_SNORM, GL_RGB16_SNORM, GL_RGBA16_SNORM}},
                               {r16f, GL_HALF_FLOAT, {GL_R16F, GL_RG16F, GL_RGB16F, GL_RGBA16F}},
                               {r32f, GL_FLOAT, {GL_R32F, GL_RG32F, GL_RGB32F, GL_RGBA32F}},
                               {Format(u32), GL_UNSIGNED_INT, {GL_R32UI, GL_RG32UI, GL_RGB32UI, GL_RGBA32UI}},
                               {Format(i32), GL_INT, {GL_R32I, GL_RG32I, GL_RGB32I, GL_RGBA32I}}};
    for (const auto& [grey, type, internal] : families) {
        const bool is_integer = grey.type() == u32 || grey.type() == i32;
        const auto layouts = is_integer ? std::array{GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER, GL_RGBA_INTEGER}
                                        : std::array{GL_RED, GL_RG, GL_RGB, GL_RGBA};
        for (int last = 0; last < 4; ++last) {
            const Shape shape{odd, Format(grey.type(), last + 1)};
            SCOPED_TRACE(to_string(shape));
            // Normalised, the least signed number and the next are both -1.
            const HostImage picture = make_picture(shape, [&, most = grey.maximum(), is = grey](auto...) {
                return is.is_float() ? random.between(-9999, 9999) / 7.0 : random.between(is.is_signed() * -most, most);
            });
            for (const Shape& on_device : {shape, Shape{odd, Format(grey.type()), last + 1}}) {
                const gl::Texture texture(on_device);
                gl::copy(upload(device(), picture.view(), {.format = on_device.format}), texture);
                EXPECT_EQ(internal_format(texture), internal.at(last));
                EXPECT_TRUE(agree(picture.view(), read_by_gl(texture.name(), shape, layouts.at(last), type).view()));

                const GLuint own = make_by_gl(internal.at(last), picture.view(), layouts.at(last), type);
                const Image image = gl::to_image(device(), gl::Texture::wrap(own), {.format = on_device.format}).image;
                EXPECT_EQ(image.shape(), on_device);
                EXPECT_TRUE(agree(picture.view(), download(image).view()));
            }
        }
    }
}

TEST_F(Gl, BlueFirstPicturesHaveRedInTheRedChannel) {
    const HostImage picture = noise({odd, bgra8});
    const gl::Texture texture = gl::to_texture(upload(device(), picture.view())).texture;
    EXPECT_TRUE(agree(picture.view(), read_by_gl(texture.name(), picture.shape(), GL_BGRA).view()));
    EXPECT_TRUE(agree(picture.view(), download(gl::to_image(device(), texture, {.format = bgra8}).image).view()));
}

TEST_F(Gl, TwelveBitsSpanTheTexturesRangeAndComeBack) {
    const HostImage picture = noise({odd, Format::integer(12)});
    const gl::Texture texture = gl::to_texture(upload(device(), picture.view())).texture;
    const Shape floats{odd, r32f};
    const HostImage fractions =
        make_picture(floats, [&](auto x, auto y, int) { return picture.view().sample(x, y) / 4095; });
    EXPECT_TRUE(agree(fractions.view(), read_by_gl(texture.name(), floats, GL_RED, GL_FLOAT).view(), 1e-5));
    const Image back = gl::to_image(device(), texture, {.format = Format::integer(12)}).image;
    EXPECT_TRUE(agree(picture.view(), download(back).view()));
}

TEST_F(Gl, FloatsBecomeTheFormatThatIsAskedFor) {
    const auto third = [](auto x, auto y, int c) { return static_cast<double>(x + 40 * y + c) / 3; };
    const Image image = upload(device(), make_picture({odd, rgba32f}, third).view());
    const gl::Texture texture = gl::to_texture(image, rgba16f).texture;
    const HostImage halves = make_picture({odd, rgba16f}, third);
    EXPECT_EQ(internal_format(texture), GL_RGBA16F);
    EXPECT_TRUE(agree(halves.view(), read_by_gl(texture.name(), halves.shape(), GL_RGBA, GL_HALF_FLOAT).view()));
}

TEST_F(Gl, FixedPointBecomesFloat) {
    const HostImage numbers = noise({odd, Format::fixed_point(0.25F, -100)});
    const gl::Texture texture = gl::to_texture(upload(device(), numbers.view())).texture;
    const HostImage values =
        make_picture({odd, r32f}, [&](auto x, auto y, int) { return numbers.view().sample(x, y) / 4 - 100; });
    EXPECT_TRUE(agree(values.view(), read_by_gl(texture.name(), values.shape(), GL_RED, GL_FLOAT).view()));
}

TEST_F(Gl, ShadersSeeGreyAndRgbAsOpaqueColoursEitherWayUp) {
    for (const Format& format : {r8, rgb8}) {
        const HostImage picture = noise({odd, format});
        const HostImage colours = make_picture({odd, rgba8}, [&](auto x, auto y, int c) {
            return c == 3 ? 255 : picture.view().sample(x, y, c % format.channels());
        });
        const Image image = upload(device(), picture.view());
        const gl::Texture texture = gl::to_texture(image).texture;
        EXPECT_EQ(internal_format(texture), format == r8 ? GL_R8 : GL_RGBA8);
        EXPECT_TRUE(agree(colours.view(), off_screen::draw(texture.name(), odd).view()));
        gl::copy(image.upside_down(), texture);
        EXPECT_TRUE(agree(colours.view().upside_down(), off_screen::draw(texture.name(), odd).view()));
    }
}

TEST_F(Gl, WhatWasJustRenderedIsRead) {
    const gl::Texture texture({odd, rgba32f});
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture.name(), 0);
    const std::array<GLfloat, 4> colour{-2, 0.5, 300, 1};
    glClearBufferfv(GL_COLOR, 0, colour.data());
    const HostImage expected = make_picture(texture.shape(), [&](auto, auto, int c) { return colour.at(c); });
    EXPECT_TRUE(agree(expected.view(), download(gl::to_image(device(), texture).image).view()));
}

TEST_F(Gl, CallersTexturesMayBeUnsizedSrgbIntegerOrRectangles) {
    const HostImage before = noise({odd, rgba8}), after = noise({odd, rgba8});
    const std::array<GLenum, 3> cases[] = {{GL_RGBA, GL_RGBA, GL_TEXTURE_2D},
                                           {GL_SRGB8_ALPHA8, GL_RGBA, GL_TEXTURE_2D},
                                           {GL_RGBA8UI, GL_RGBA_INTEGER, GL_TEXTURE_2D},
                                           {GL_RGBA8, GL_RGBA, GL_TEXTURE_RECTANGLE}};
    for (const auto& [internal, layout, target] : cases) {
        SCOPED_TRACE(internal);
        const auto texture = gl::Texture::wrap(make_by_gl(internal, before.view(), layout, GL_UNSIGNED_BYTE, target));
        EXPECT_EQ(texture.target(), target);
        EXPECT_TRUE(agree(before.view(), download(gl::to_image(device(), texture).image).view()));
        gl::copy(upload(device(), after.view()), texture);
        EXPECT_TRUE(agree(after.view(), read_by_gl(texture.name(), after.shape(), layout).view()));
    }
}

TEST_F(Gl, PackedTexelsAreReadInTheNextWiderFormat) {
    const HostImage words = noise({odd, Format(SampleType::u32)});
    const GLuint name = make_by_gl(GL_RGB10_A2, words.view(), GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV);
    const HostImage read = download(gl::to_image(device(), gl::Texture::wrap(name)).image);
    ASSERT_EQ(read.shape().format, Format(SampleType::u16, 4).normalised());
    const HostImage expected = make_picture(read.shape(), [&](auto x, auto y, int c) {
        const auto word = static_cast<std::uint32_t>(words.view().sample(x, y));
        return (word >> (10 * c) & 1023) * 65535.0 / (c == 3 ? 3 : 1023);
    });
    EXPECT_TRUE(agree(expected.view(), read.view(), 1));
}

}  // namespace
}  // namespace pelwave::test
