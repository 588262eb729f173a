#pragma once

#include <pelwave/shape.hpp>

#include "gl/context.hpp"

namespace pelwave::detail {

/// The target of a new texture.
GLenum target_for(Dimensions dimensions);

/// The target of a texture that exists. Throws if no picture is like it.
GLenum target_of(GLuint texture);

/// `target` comes from one of the two functions above.
Dimensions dimensions_of(GLenum target);

/// How many coordinates OpenGL's calls take for such a texture.
int axes_of(Dimensions dimensions);

Extent largest_texture(Dimensions dimensions);

}  // namespace pelwave::detail
