#pragma once

#include <pelwave/format.hpp>

#include "gl/context.hpp"

namespace pelwave::detail {

/// What OpenGL calls a format: in a texture, and in host memory.
struct GlFormat {
    GLenum internal;
    GLenum layout;
    GLenum type;
};

/// `format` comes from one of the two functions below.
GlFormat gl_format_of(const Format& format);

/// The format of a new texture for such samples.
Format nearest_texel_format(const Format& format, int channels);

/// The smallest format that holds the texels of a level.
Format texel_format_of(GLuint texture, GLint level);

GLint level_integer(GLuint texture, GLint level, GLenum name);

}  // namespace pelwave::detail
