#include "gl/texel_formats.hpp"

#include <algorithm>
#include <array>

#include "image/shape.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

struct TexelFamily {
    /// As GL_TEXTURE_RED_TYPE reports it.
    GLint kind;
    SampleType sample;
    GLenum type;
    std::array<GLenum, 4> internal;

    [[nodiscard]] Format format(int channels) const {
        const Format plain(sample, channels);
        return kind == GL_UNSIGNED_NORMALIZED || kind == GL_SIGNED_NORMALIZED ? plain.normalised() : plain;
    }
};

/// Within a kind, the narrowest comes first.
constexpr TexelFamily families[] = {
    {GL_UNSIGNED_NORMALIZED, SampleType::u8, GL_UNSIGNED_BYTE, {GL_R8, GL_RG8, GL_RGB8, GL_RGBA8}},
    {GL_UNSIGNED_NORMALIZED, SampleType::u16, GL_UNSIGNED_SHORT, {GL_R16, GL_RG16, GL_RGB16, GL_RGBA16}},
    {GL_SIGNED_NORMALIZED, SampleType::i8, GL_BYTE, {GL_R8_SNORM, GL_RG8_SNORM, GL_RGB8_SNORM, GL_RGBA8_SNORM}},
    {GL_SIGNED_NORMALIZED, SampleType::i16, GL_SHORT, {GL_R16_SNORM, GL_RG16_SNORM, GL_RGB16_SNORM, GL_RGBA16_SNORM}},
    {GL_FLOAT, SampleType::f16, GL_HALF_FLOAT, {GL_R16F, GL_RG16F, GL_RGB16F, GL_RGBA16F}},
    {GL_FLOAT, SampleType::f32, GL_FLOAT, {GL_R32F, GL_RG32F, GL_RGB32F, GL_RGBA32F}},
    {GL_UNSIGNED_INT, SampleType::u8, GL_UNSIGNED_BYTE, {GL_R8UI, GL_RG8UI, GL_RGB8UI, GL_RGBA8UI}},
    {GL_UNSIGNED_INT, SampleType::u16, GL_UNSIGNED_SHORT, {GL_R16UI, GL_RG16UI, GL_RGB16UI, GL_RGBA16UI}},
    {GL_UNSIGNED_INT, SampleType::u32, GL_UNSIGNED_INT, {GL_R32UI, GL_RG32UI, GL_RGB32UI, GL_RGBA32UI}},
    {GL_INT, SampleType::i8, GL_BYTE, {GL_R8I, GL_RG8I, GL_RGB8I, GL_RGBA8I}},
    {GL_INT, SampleType::i16, GL_SHORT, {GL_R16I, GL_RG16I, GL_RGB16I, GL_RGBA16I}},
    {GL_INT, SampleType::i32, GL_INT, {GL_R32I, GL_RG32I, GL_RGB32I, GL_RGBA32I}},
};

}  // namespace

GlFormat gl_format_of(const Format& format) {
    constexpr std::array<GLenum, 4> fractions{GL_RED, GL_RG, GL_RGB, GL_RGBA};
    constexpr std::array<GLenum, 4> integers{GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER, GL_RGBA_INTEGER};
    const int last = format.channels() - 1;
    for (const TexelFamily& family : families) {
        if (family.format(format.channels()) != format) continue;
        return {family.internal.at(last), (is_plain_integer(format) ? integers : fractions).at(last), family.type};
    }
    fail(ErrorKind::unsupported, "no texture holds {} samples", to_string(format));
}

Format nearest_texel_format(const Format& format, int channels) {
    if (channels > 4) {
        fail(ErrorKind::argument, "a texture has up to 4 channels, and the picture has {}; take a plane at a time",
             channels);
    }
    if (format.is_float()) return Format(format.type(), channels);
    if (format.meaning() != Meaning::fixed_point && format.bits() <= 16) {
        return Format::integer(format.bits() <= 8 ? 8 : 16, format.is_signed(), channels).normalised();
    }
    if (!is_plain_integer(format)) return Format(SampleType::f32, channels);
    return Format::integer(std::max(format.bits(), 32), format.is_signed(), channels);
}

Format texel_format_of(GLuint texture, GLint level) {
    int channels = 0;
    int bits = 0;
    for (const GLenum name :
         {GL_TEXTURE_RED_SIZE, GL_TEXTURE_GREEN_SIZE, GL_TEXTURE_BLUE_SIZE, GL_TEXTURE_ALPHA_SIZE}) {
        const GLint size = level_integer(texture, level, name);
        channels += size > 0 ? 1 : 0;
        bits = std::max(bits, size);
    }
    const GLint kind = level_integer(texture, level, GL_TEXTURE_RED_TYPE);
    const bool is_compressed = level_integer(texture, level, GL_TEXTURE_COMPRESSED) != 0;
    for (const TexelFamily& family : families) {
        if (!is_compressed && family.kind == kind && Format(family.sample).bits() >= bits)
            return family.format(channels);
    }
    fail(ErrorKind::unsupported, "texture {} is {} (format {:#06x}); uncompressed R, RG, RGB and RGBA textures work",
         texture, is_compressed ? "compressed" : "of depth, stencil, luminance or alpha",
         level_integer(texture, level, GL_TEXTURE_INTERNAL_FORMAT));
}

GLint level_integer(GLuint texture, GLint level, GLenum name) {
    GLint value = 0;
    glGetTextureLevelParameteriv(texture, level, name, &value);
    return value;
}

}  // namespace pelwave::detail
