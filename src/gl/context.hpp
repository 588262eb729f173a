#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>

#include <string_view>

#include <pelwave/device.hpp>

namespace pelwave::detail {

/// An OpenGL context, in the terms of OpenCL's context properties.
struct GlContext {
    /// Zero for none.
    cl_context_properties handle = 0;
    cl_context_properties display_kind = 0;
    cl_context_properties display = 0;
};

GlContext current_gl_context();

/// Begins a call: throws unless the current context can do the work, and clears errors that are not the call's own.
GlContext enter_gl();

/// Throws if OpenGL has failed since `enter_gl`. `action` completes the words "OpenGL could not".
void check_gl(std::string_view action);

GLint gl_integer(GLenum name);
bool has_gl_extension(std::string_view name);

}  // namespace pelwave::detail
