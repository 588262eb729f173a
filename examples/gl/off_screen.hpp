// What a program with a window would have already: an OpenGL context, and a way to draw a texture.
#pragma once

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>

#include <array>
#include <stdexcept>
#include <string>
#include <vector>

#include <pelwave/host_view.hpp>

namespace off_screen {

/// A context that needs no display, on the first device that gives one. It is current from the start.
class Context {
public:
    explicit Context(std::vector<EGLint> attributes = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3},
                     EGLenum api = EGL_OPENGL_API) {
        attributes.push_back(EGL_NONE);
        const auto list = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
        std::array<EGLDeviceEXT, 16> devices{};
        EGLint count = 0;
        if (list != nullptr) list(devices.size(), devices.data(), &count);
        for (EGLint index = 0; index < count && context_ == EGL_NO_CONTEXT; ++index) {
            display_ = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices.at(index), nullptr);
            if (eglInitialize(display_, nullptr, nullptr) == EGL_FALSE || eglBindAPI(api) == EGL_FALSE) continue;
            context_ = eglCreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes.data());
        }
        if (context_ == EGL_NO_CONTEXT) {
            throw std::runtime_error("EGL offers no OpenGL context (Debian: install libegl-mesa0 and libgl1-mesa-dri)");
        }
        make_current();
    }
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context() {
        if (eglGetCurrentContext() == context_) eglReleaseThread();
        eglDestroyContext(display_, context_);
    }

    void make_current() const { eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_); }

private:
    EGLDisplay display_ = EGL_NO_DISPLAY;
    EGLContext context_ = EGL_NO_CONTEXT;
};

inline std::string renderer() {
    const auto text = [](GLenum name) { return std::string(reinterpret_cast<const char*>(glGetString(name))); };
    return text(GL_RENDERER) + ", OpenGL " + text(GL_VERSION);
}

/// Covers the viewport with one triangle. The picture's top is at t = 0, and the viewport's at y = 1.
inline GLuint picture_program() {
    constexpr const char* vertex = R"(#version 330 core
        out vec2 place;
        void main() {
            place = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1);
            gl_Position = vec4(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y, 0.0, 1.0);
        })";
    constexpr const char* fragment = R"(#version 330 core
        uniform sampler2D picture;
        in vec2 place;
        out vec4 colour;
        void main() { colour = texelFetch(picture, ivec2(place * vec2(textureSize(picture, 0))), 0); })";
    const GLuint program = glCreateProgram();
    for (const auto& [stage, source] : {std::pair(GL_VERTEX_SHADER, vertex), std::pair(GL_FRAGMENT_SHADER, fragment)}) {
        const GLuint shader = glCreateShader(stage);
        glShaderSource(shader, 1, &source, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    glLinkProgram(program);
    return program;
}

/// Draws a 2D texture upright into an RGBA8 framebuffer of its size, and returns what that shows, top row first.
inline pelwave::HostImage draw(GLuint texture, pelwave::Extent size) {
    const auto width = static_cast<GLsizei>(size.width);
    const auto height = static_cast<GLsizei>(size.height);
    GLuint canvas = 0, framebuffer = 0, vertices = 0;
    glCreateRenderbuffers(1, &canvas);
    glNamedRenderbufferStorage(canvas, GL_RGBA8, width, height);
    glCreateFramebuffers(1, &framebuffer);
    glNamedFramebufferRenderbuffer(framebuffer, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, canvas);
    glCreateVertexArrays(1, &vertices);
    const GLuint program = picture_program();

    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glViewport(0, 0, width, height);
    glUseProgram(program);
    glBindVertexArray(vertices);
    glBindTextureUnit(0, texture);
    glDrawArrays(GL_TRIANGLES, 0, 3);

    pelwave::HostImage shown({size, pelwave::rgba8});
    for (GLint y = 0; y < height; ++y) {
        glReadPixels(0, height - 1 - y, width, 1, GL_RGBA, GL_UNSIGNED_BYTE, shown.view().row(y));
    }
    glDeleteProgram(program);
    glDeleteVertexArrays(1, &vertices);
    glDeleteFramebuffers(1, &framebuffer);
    glDeleteRenderbuffers(1, &canvas);
    if (const GLenum error = glGetError(); error != GL_NO_ERROR) {
        throw std::runtime_error("OpenGL could not draw: error " + std::to_string(error));
    }
    return shown;
}

}  // namespace off_screen
