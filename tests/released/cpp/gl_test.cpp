#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <pelwave/gl.hpp>

#include "common.hpp"

namespace released {
namespace {

/// Makes a context without a display current, on the first device that gives one.
bool start_opengl() {
    const auto list = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    std::array<EGLDeviceEXT, 16> devices{};
    EGLint count = 0;
    if (list != nullptr) list(devices.size(), devices.data(), &count);
    const std::array attributes{EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    return std::any_of(devices.begin(), devices.begin() + count, [&](EGLDeviceEXT each) {
        EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, each, nullptr);
        if (eglInitialize(display, nullptr, nullptr) == EGL_FALSE || eglBindAPI(EGL_OPENGL_API) == EGL_FALSE) {
            return false;
        }
        EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes.data());
        return context != EGL_NO_CONTEXT &&
               eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) == EGL_TRUE;
    });
}

TEST(ReleasedGl, ImagesGoToTexturesAndBack) {
    if (!start_opengl()) {
        if (std::getenv("CI") != nullptr) FAIL() << "missing: an OpenGL context";
        GTEST_SKIP() << "missing: an OpenGL context";
    }
    const Device sharing = gl::open_device();
    EXPECT_EQ(gl::open_device({.memory_budget = 1 << 24}).memory_use().budget, 1U << 24);
    const Shape shape{size, rgba8};
    const HostImage picture = ramp(shape);
    const Image image = upload(sharing, picture.view());

    const gl::Texture texture(shape);
    constexpr unsigned texture_2d = 0x0DE1;
    EXPECT_EQ(std::tuple(texture.target(), texture.level(), texture.shape()), std::tuple(texture_2d, 0, shape));
    const gl::Route route = gl::copy(image, texture);
    EXPECT_EQ(route.path, route.why_copied.empty() ? gl::Path::shared : gl::Path::copied);
    EXPECT_NE(gl::to_string(route), gl::to_string({.path = gl::Path::copied, .why_copied = "why"}));
    EXPECT_EQ(gl::Texture::wrap(texture.name(), 0).shape(), shape);

    const Box box{2, 3, 4, 5};
    const gl::Texture part = gl::Texture::wrap(texture.name()).crop(box);
    EXPECT_EQ(part.corner(), (Point{2, 3}));
    const Image small(sharing, part.shape());
    gl::copy(part, small);
    EXPECT_EQ(samples(small), samples(picture.view().crop(box)));

    const gl::NewTexture made = gl::to_texture(image);
    const gl::NewTexture twin{.texture = gl::to_texture(image, rgba8).texture, .route = made.route};
    const gl::NewImage back = gl::to_image(sharing, made.texture);
    const gl::NewImage planes{.image = gl::to_image(sharing, twin.texture, {.format = r8}).image, .route = back.route};
    EXPECT_EQ(samples(back.image), samples(picture));
    EXPECT_EQ(samples(planes.image.plane(3)), component_of(picture.view(), 3));

    EXPECT_EQ(gl::boxes_that_fit(shape).size(), 1U);
    EXPECT_GT(gl::boxes_that_fit({{1 << 20, 1}, r8}).size(), 1U);
}

}  // namespace
}  // namespace released
