#include "gl/plain_pixel_state.hpp"

namespace pelwave::detail {

namespace {

/// Only a compatibility context can scale and map the pixels that it transfers.
bool has_pixel_arithmetic() {
    return (gl_integer(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_CORE_PROFILE_BIT) == 0 &&
           (gl_integer(GL_CONTEXT_FLAGS) & GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT) == 0;
}

}  // namespace

PlainPixelState::PlainPixelState() {
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    for (const GLenum name : {GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT}) set_store(name, 1);
    for (const GLenum name :
         {GL_PACK_SWAP_BYTES, GL_PACK_ROW_LENGTH, GL_PACK_IMAGE_HEIGHT, GL_PACK_SKIP_PIXELS, GL_PACK_SKIP_ROWS,
          GL_PACK_SKIP_IMAGES, GL_UNPACK_SWAP_BYTES, GL_UNPACK_ROW_LENGTH, GL_UNPACK_IMAGE_HEIGHT,
          GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_IMAGES}) {
        set_store(name, 0);
    }
    if (has_gl_extension("GL_MESA_pack_invert")) set_store(GL_PACK_INVERT_MESA, 0);
    if (!has_pixel_arithmetic()) return;
    for (const GLenum name : {GL_RED_SCALE, GL_GREEN_SCALE, GL_BLUE_SCALE, GL_ALPHA_SCALE}) set_arithmetic(name, 1);
    for (const GLenum name : {GL_RED_BIAS, GL_GREEN_BIAS, GL_BLUE_BIAS, GL_ALPHA_BIAS, GL_MAP_COLOR}) {
        set_arithmetic(name, 0);
    }
}

PlainPixelState::~PlainPixelState() {
    for (const auto& [name, value] : store_) glPixelStorei(name, value);
    for (const auto& [name, value] : arithmetic_) glPixelTransferf(name, value);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, pack_buffer_);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, unpack_buffer_);
}

void PlainPixelState::set_store(GLenum name, GLint plain) {
    store_.emplace_back(name, gl_integer(name));
    glPixelStorei(name, plain);
}

void PlainPixelState::set_arithmetic(GLenum name, GLfloat plain) {
    glGetFloatv(name, &arithmetic_.emplace_back(name, plain).second);
    glPixelTransferf(name, plain);
}

}  // namespace pelwave::detail
