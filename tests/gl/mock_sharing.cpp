#include "mock_sharing.hpp"

#include <CL/cl_gl.h>
#include <dlfcn.h>

#include <cstring>

#include "fixture.hpp"

// The functions here hide the loaders' own, and pass each call on unless a MockSharing lives.
#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

pelwave::test::MockSharing* mock = nullptr;

cl_int answer(const void* value, size_t bytes, size_t room, void* target, size_t* size) {
    if (size != nullptr) *size = bytes;
    if (target != nullptr && room < bytes) return CL_INVALID_VALUE;
    if (target != nullptr) std::memcpy(target, value, bytes);
    return CL_SUCCESS;
}

cl_int device_that_runs_gl(const cl_context_properties*, cl_gl_context_info, size_t room, void* target, size_t* size) {
    if (!mock->runs_gl) return CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
    return answer(mock->device, sizeof mock->device, room, target, size);
}

/// Moves the texels between the texture and the image that stands for it.
cl_int exchange(cl_command_queue queue, cl_mem image, bool to_gl) {
    const auto [width, height, depth] = mock->size;
    const std::array<size_t, 3> origin{}, region{width, height, depth};
    const GLenum layout = mock->shown_as.image_channel_order == CL_BGRA ? GL_BGRA : GL_RGBA;
    const pelwave::HostImage texels =
        pelwave::test::read_by_gl(mock->texture, {mock->size, pelwave::rgba8}, layout, GL_UNSIGNED_BYTE, mock->level);
    void* data = texels.bytes().data();
    if (!to_gl) {
        return clEnqueueWriteImage(queue, image, CL_TRUE, origin.data(), region.data(), 0, 0, data, 0, nullptr,
                                   nullptr);
    }
    const cl_int status =
        clEnqueueReadImage(queue, image, CL_TRUE, origin.data(), region.data(), 0, 0, data, 0, nullptr, nullptr);
    glTextureSubImage2D(mock->texture, mock->level, 0, 0, width, height, layout, GL_UNSIGNED_BYTE, data);
    return status;
}

}  // namespace

pelwave::test::MockSharing::MockSharing() {
    clGetCommandQueueInfo(test::device().queue(), CL_QUEUE_DEVICE, sizeof device, device, nullptr);
    mock = this;
}

pelwave::test::MockSharing::~MockSharing() {
    mock = nullptr;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* target, size_t* size) {
    constexpr char extensions[] = "cl_khr_gl_sharing";
    if (mock != nullptr && name == CL_DEVICE_EXTENSIONS)
        return answer(extensions, sizeof extensions, room, target, size);
    return REAL(clGetDeviceInfo)(device, name, room, target, size);
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
    if (mock != nullptr && std::strcmp(name, "clGetGLContextInfoKHR") == 0) {
        return reinterpret_cast<void*>(&device_that_runs_gl);
    }
    return REAL(clGetExtensionFunctionAddressForPlatform)(platform, name);
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data, cl_int* status) {
    if (mock == nullptr || properties == nullptr) {
        return REAL(clCreateContext)(properties, count, devices, notify, data, status);
    }
    for (mock->properties.clear(); *properties != 0; properties += 2) {
        mock->properties.insert(mock->properties.end(), properties, properties + 2);
    }
    mock->properties.push_back(0);
    return mock->context = REAL(clCreateContext)(nullptr, count, devices, notify, data, status);
}

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t room, void* target, size_t* size) {
    if (mock != nullptr && context == mock->context && name == CL_CONTEXT_PROPERTIES) {
        return answer(mock->properties.data(), std::span(mock->properties).size_bytes(), room, target, size);
    }
    return REAL(clGetContextInfo)(context, name, room, target, size);
}

cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags access, cl_GLenum target, cl_GLint level,
                             cl_GLuint texture, cl_int* status) {
    if (mock == nullptr) return REAL(clCreateFromGLTexture)(context, access, target, level, texture, status);
    const auto ask = [&](GLenum name) {
        GLint value = 0;
        glGetTextureLevelParameteriv(texture, level, name, &value);
        return static_cast<size_t>(value);
    };
    *status = context != mock->context ? CL_INVALID_CONTEXT : CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
    if (context != mock->context || target != GL_TEXTURE_2D || ask(GL_TEXTURE_INTERNAL_FORMAT) != GL_RGBA8)
        return nullptr;
    mock->texture = texture;
    mock->level = level;
    mock->access = access;
    mock->size = {ask(GL_TEXTURE_WIDTH), ask(GL_TEXTURE_HEIGHT)};
    cl_image_desc description{};
    description.image_type = CL_MEM_OBJECT_IMAGE2D;
    description.image_width = mock->size.width;
    description.image_height = mock->size.height;
    return clCreateImage(context, access, &mock->shown_as, &description, nullptr, status);
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue queue, cl_uint count, const cl_mem* images, cl_uint waits,
                                 const cl_event* events, cl_event* done) {
    if (mock == nullptr) return REAL(clEnqueueAcquireGLObjects)(queue, count, images, waits, events, done);
    mock->calls += "acquire ";
    return mock->acquire_status != CL_SUCCESS ? mock->acquire_status : exchange(queue, *images, false);
}

cl_int clEnqueueReleaseGLObjects(cl_command_queue queue, cl_uint count, const cl_mem* images, cl_uint waits,
                                 const cl_event* events, cl_event* done) {
    if (mock == nullptr) return REAL(clEnqueueReleaseGLObjects)(queue, count, images, waits, events, done);
    mock->calls += "release ";
    return mock->access == CL_MEM_READ_ONLY ? CL_SUCCESS : exchange(queue, *images, true);
}

cl_int clFinish(cl_command_queue queue) {
    if (mock != nullptr && mock->calls.ends_with("release ")) mock->calls += "clFinish ";
    return REAL(clFinish)(queue);
}

void glFinish() {
    if (mock != nullptr) mock->calls += "glFinish ";
    REAL(glFinish)();
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
