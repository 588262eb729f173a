#include "gl/sharing.hpp"

#include <CL/cl_gl.h>

#include <array>
#include <cstdlib>

#include "device/opencl.hpp"
#include "gl/level.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

constexpr std::string_view sharing_extension = "cl_khr_gl_sharing";

/// Null unless the device is the one that runs the OpenGL context.
OwnedContext sharing_context(cl_device_id device, const GlContext& gl) {
    const auto platform = query<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
    const std::array<cl_context_properties, 7> properties{CL_CONTEXT_PLATFORM,
                                                          reinterpret_cast<cl_context_properties>(platform),
                                                          CL_GL_CONTEXT_KHR,
                                                          gl.handle,
                                                          gl.display_kind,
                                                          gl.display,
                                                          0};
    const auto ask = reinterpret_cast<decltype(&clGetGLContextInfoKHR)>(
        clGetExtensionFunctionAddressForPlatform(platform, "clGetGLContextInfoKHR"));
    cl_device_id runs_gl[1]{};
    if (ask != nullptr) ask(properties.data(), CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR, sizeof runs_gl, runs_gl, nullptr);
    if (runs_gl[0] != device) return nullptr;
    return OwnedContext(clCreateContext(properties.data(), 1, &device, nullptr, nullptr, nullptr));
}

std::optional<Device> open_sharing(const DeviceInfo& info, const GlContext& gl, const DeviceOptions& options) {
    if (!info.has_extension(sharing_extension)) return std::nullopt;
    const OwnedContext context = sharing_context(info.id, gl);
    if (!context) return std::nullopt;
    const OwnedQueue queue(create("make a queue", clCreateCommandQueue, context.get(), info.id, 0));
    return Device::adopt(context.get(), queue.get(), options);
}

/// The OpenGL context that the device was opened with, or zero.
cl_context_properties gl_context_of(const Device& device) {
    if (device.is_host()) return 0;
    std::size_t bytes = 0;
    check(clGetContextInfo(device.context(), CL_CONTEXT_PROPERTIES, 0, nullptr, &bytes), "answer a query");
    std::vector<cl_context_properties> pairs(bytes / sizeof(cl_context_properties));
    // PoCL crashes when asked for a list that holds only its end.
    if (pairs.size() < 2) return 0;
    check(clGetContextInfo(device.context(), CL_CONTEXT_PROPERTIES, bytes, pairs.data(), nullptr), "answer a query");
    for (std::size_t key = 0; key + 1 < pairs.size(); key += 2) {
        if (pairs[key] == CL_GL_CONTEXT_KHR) return pairs[key + 1];
    }
    return 0;
}

/// Nothing if the driver shows the texels in a form that is foreign, such as sRGB, or is not the texture's.
std::optional<Image> image_over(const Device& device, cl_mem memory, const Shape& shape) try {
    const Image image = Image::wrap(device, memory);
    const Format& format = image.shape().format;
    const bool is_alike = format == shape.format || (shape.components() == 4 && format == shape.format.blue_first());
    return is_alike && image.shape().extent == shape.extent ? std::optional(image) : std::nullopt;
} catch (const Error& error) {
    if (error.kind() != ErrorKind::unsupported) throw;
    return std::nullopt;
}

/// The order that every driver accepts: finish OpenGL, acquire, work, release, wait.
void while_acquired(const Device& device, cl_mem memory, const std::function<void()>& work) {
    const auto release = [&] {
        const cl_int released = clEnqueueReleaseGLObjects(device.queue(), 1, &memory, 0, nullptr, nullptr);
        const cl_int finished = clFinish(device.queue());
        return released != CL_SUCCESS ? released : finished;
    };
    glFinish();
    check(clEnqueueAcquireGLObjects(device.queue(), 1, &memory, 0, nullptr, nullptr), "take a texture from OpenGL");
    try {
        work();
    } catch (...) {
        release();
        throw;
    }
    check(release(), "give a texture back to OpenGL");
}

}  // namespace

Device gl::open_device(const DeviceOptions& options) {
    const GlContext current = enter_gl();
    if (const std::string wanted = wanted_device(); wanted != "auto") {
        const Device named = Device::select(wanted, options);
        return open_sharing(named.info(), current, options).value_or(named);
    }
    for (const DeviceInfo& info : Device::list()) {
        if (const std::optional<Device> device = open_sharing(info, current, options)) return *device;
    }
    return Device::best(options);
}

gl::Route detail::try_sharing(const Device& device, const gl::Texture& texture, cl_mem_flags access,
                              const std::function<void(const Image&)>& work) {
    const auto refusal = [](std::string why) { return gl::Route{gl::Path::copied, std::move(why)}; };
    const gl::Texture::Level& level = texture.state();
    if (!device.info().has_extension(sharing_extension)) return refusal("the OpenCL driver lacks cl_khr_gl_sharing");
    if (gl_context_of(device) != level.context) {
        return refusal("the device was not opened for this OpenGL context, as gl::open_device does where it can");
    }
    cl_int status = CL_SUCCESS;
    const OwnedMemory memory(
        clCreateFromGLTexture(device.context(), access, level.target, level.index, level.name, &status));
    if (status != CL_SUCCESS) {
        return refusal(fmt::format("the OpenCL driver does not share this texture (status {})", status));
    }
    const std::optional<Image> whole = image_over(device, memory.get(), level.shape);
    if (!whole) return refusal("the OpenCL driver shares this texture in another format");

    while_acquired(device, memory.get(), [&] { work(whole->crop(Box::at(texture.corner(), texture.shape().extent))); });
    return {gl::Path::shared, ""};
}

}  // namespace pelwave
