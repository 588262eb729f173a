#pragma once

#include <pelwave/gl.hpp>

#include "gl/context.hpp"

namespace pelwave::gl {

/// What the copies and boxes of a Texture share.
struct Texture::Level {
    Level() = default;
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level();

    /// Begins a transfer as `enter_gl` does, and throws unless the name still stands for this level here.
    void enter() const;

    cl_context_properties context = detail::enter_gl().handle;
    GLuint name = 0;
    bool is_owned = false;
    GLenum target = 0;
    GLint index = 0;
    Shape shape;
};

}  // namespace pelwave::gl
