#pragma once

#include <utility>
#include <vector>

#include "gl/context.hpp"

namespace pelwave::detail {

/// While it lives, OpenGL's transfers take and give packed, unaltered pixels in host memory.
/// The caller's settings come back afterwards.
class PlainPixelState {
public:
    PlainPixelState();
    PlainPixelState(const PlainPixelState&) = delete;
    PlainPixelState& operator=(const PlainPixelState&) = delete;
    ~PlainPixelState();

private:
    void set_store(GLenum name, GLint plain);
    void set_arithmetic(GLenum name, GLfloat plain);

    GLint pack_buffer_ = gl_integer(GL_PIXEL_PACK_BUFFER_BINDING);
    GLint unpack_buffer_ = gl_integer(GL_PIXEL_UNPACK_BUFFER_BINDING);
    std::vector<std::pair<GLenum, GLint>> store_;
    std::vector<std::pair<GLenum, GLfloat>> arithmetic_;
};

}  // namespace pelwave::detail
