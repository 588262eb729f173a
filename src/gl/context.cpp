#include "gl/context.hpp"

#include <CL/cl_gl.h>
#define EGL_NO_X11
#include <EGL/egl.h>

#include "support/fail.hpp"

// <GL/glx.h> would bring in Xlib's macros, such as None and Status.
extern "C" void* glXGetCurrentContext();
extern "C" void* glXGetCurrentDisplay();

namespace pelwave::detail {

GlContext current_gl_context() {
    const auto property = [](void* handle) { return reinterpret_cast<cl_context_properties>(handle); };
    if (eglGetCurrentContext() != EGL_NO_CONTEXT) {
        return {property(eglGetCurrentContext()), CL_EGL_DISPLAY_KHR, property(eglGetCurrentDisplay())};
    }
    return {property(glXGetCurrentContext()), CL_GLX_DISPLAY_KHR, property(glXGetCurrentDisplay())};
}

GlContext enter_gl() {
    const GlContext context = current_gl_context();
    if (context.handle == 0) {
        fail(ErrorKind::argument, "no OpenGL context is current on this thread; make one current with EGL or GLX");
    }
    // Each kind of error has a flag of its own, and a lost context reports one for ever.
    for (int kind = 0; kind < 8 && glGetError() != GL_NO_ERROR; ++kind) continue;

    const auto* text = reinterpret_cast<const char*>(glGetString(GL_VERSION));
    if (text == nullptr) fail(ErrorKind::device, "the OpenGL context does not answer; it may have been lost");
    const std::string_view version = text;
    const bool is_enough = version >= "4.5" || (version >= "3.2" && has_gl_extension("GL_ARB_direct_state_access") &&
                                                has_gl_extension("GL_ARB_get_texture_sub_image"));
    if (version.starts_with("OpenGL ES") || !is_enough) {
        fail(ErrorKind::unsupported,
             "textures need OpenGL 4.5, or 3.2 with ARB_direct_state_access and ARB_get_texture_sub_image, and the "
             "context is {}",
             version);
    }
    return context;
}

void check_gl(std::string_view action) {
    const GLenum error = glGetError();
    if (error == GL_OUT_OF_MEMORY) fail(ErrorKind::memory, "OpenGL could not {}: it is out of memory", action);
    if (error != GL_NO_ERROR) fail(ErrorKind::device, "OpenGL could not {} (error {:#06x})", action, error);
}

GLint gl_integer(GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

bool has_gl_extension(std::string_view name) {
    for (GLint index = gl_integer(GL_NUM_EXTENSIONS); index-- > 0;) {
        if (name == reinterpret_cast<const char*>(glGetStringi(GL_EXTENSIONS, index))) return true;
    }
    return false;
}

}  // namespace pelwave::detail
