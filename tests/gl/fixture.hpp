#pragma once

#include <iostream>

#include <pelwave/gl.hpp>

#include "off_screen.hpp"
#include "support/devices.hpp"
#include "support/files.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {

/// Each test has a fresh context, and must leave no OpenGL error in it.
class Gl : public testing::Test {
protected:
    void SetUp() override {
        std::string missing;
        try {
            context.emplace();
        } catch (const std::runtime_error& error) {
            missing = error.what();
        }
        NEEDS(context.has_value(), missing);
        [[maybe_unused]] static const auto& said_once = std::cout << "OpenCL: " << device().info().name
                                                                  << "\nOpenGL: " << off_screen::renderer() << '\n';
    }
    void TearDown() override { EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR}); }

    HostImage noise(const Shape& shape) { return make_picture(shape, Content::noise, random); }

    std::optional<off_screen::Context> context;
    Random random{1};
};

inline GLint integer(GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

inline GLint internal_format(const gl::Texture& texture) {
    GLint value = 0;
    glGetTextureLevelParameteriv(texture.name(), 0, GL_TEXTURE_INTERNAL_FORMAT, &value);
    return value;
}

/// A whole level by OpenGL's own read, as `layout` and `type`, which `shape` describes.
inline HostImage read_by_gl(GLuint texture, const Shape& shape, GLenum layout = GL_RGBA, GLenum type = GL_UNSIGNED_BYTE,
                            GLint level = 0) {
    HostImage texels(shape);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glGetTextureImage(texture, level, layout, type, shape.packed_bytes(), texels.bytes().data());
    return texels;
}

/// A 2D texture made the classic way, which stays bound.
inline GLuint make_by_gl(GLint internal, const HostView& pixels, GLenum layout = GL_RGBA,
                         GLenum type = GL_UNSIGNED_BYTE, GLenum target = GL_TEXTURE_2D) {
    const Extent size = pixels.shape().extent;
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(target, texture);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexImage2D(target, 0, internal, size.width, size.height, 0, layout, type, pixels.row(0));
    return texture;
}

/// `whole`, with `part` in its place.
inline HostImage pasted(const HostView& whole, const HostView& part, const Point& at) {
    const Extent size = part.shape().extent;
    const std::size_t height = whole.shape().extent.height;
    return make_picture(whole.shape(), [&](std::size_t x, std::size_t row, int c) {
        const std::size_t y = row % height, z = row / height;
        const bool inside = x - at.x < size.width && y - at.y < size.height && z - at.z < size.depth;
        return inside ? part.sample(x - at.x, y - at.y, c, z - at.z) : whole.sample(x, y, c, z);
    });
}

}  // namespace pelwave::test
