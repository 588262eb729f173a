#include <CL/cl_gl.h>

#include "fixture.hpp"
#include "mock_sharing.hpp"

namespace pelwave::test {
namespace {

const Shape frame{{19, 8}, rgba8};
const std::string portable_order = "glFinish acquire release clFinish ";

/// Whether a picture goes both ways, by a route whose description holds `words`.
testing::AssertionResult travels(const Device& on, const HostImage& picture, const std::string& words) {
    const auto [texture, there] = gl::to_texture(upload(on, picture.view()), picture.shape().format);
    const auto [image, back] = gl::to_image(on, texture);
    for (const gl::Route& route : {there, back}) {
        if (to_string(route).find(words) == std::string::npos) return testing::AssertionFailure() << to_string(route);
    }
    const GLenum layout = picture.shape().components() == 3 ? GL_RGB : GL_RGBA;
    const auto in_texture = agree(picture.view(), read_by_gl(texture.name(), picture.shape(), layout).view());
    return in_texture ? agree(picture.view(), download(image).view()) : in_texture;
}

TEST_F(Gl, TheRealDriverSaysWhichPathItTook) {
    const Device opened = gl::open_device();
    const bool may_share = opened.info().has_extension("cl_khr_gl_sharing");
    EXPECT_TRUE(travels(opened, noise(frame), may_share ? " through " : "pinned memory: the OpenCL driver lacks"));
    std::cout << "Without a mock: " << to_string(gl::to_texture(Image(opened, frame)).route) << '\n';
}

class GlWithMockSharing : public Gl {
protected:
    MockSharing driver;
};

TEST_F(GlWithMockSharing, TheDeviceIsOpenedOnTheCurrentContext) {
    const Device opened = gl::open_device({.memory_budget = 12345});
    EXPECT_EQ(opened.context(), driver.context);
    EXPECT_EQ(opened.memory_use().budget, 12345U);
    ASSERT_EQ(driver.properties.size(), 7U);
    const std::vector<cl_context_properties> expected{CL_CONTEXT_PLATFORM,
                                                      driver.properties[1],
                                                      CL_GL_CONTEXT_KHR,
                                                      reinterpret_cast<cl_context_properties>(eglGetCurrentContext()),
                                                      CL_EGL_DISPLAY_KHR,
                                                      reinterpret_cast<cl_context_properties>(eglGetCurrentDisplay()),
                                                      0};
    EXPECT_EQ(driver.properties, expected);
}

TEST_F(GlWithMockSharing, WorkLiesBetweenAcquireAndReleaseInEitherChannelOrder) {
    const Device opened = gl::open_device();
    for (const cl_channel_order order : {CL_RGBA, CL_BGRA}) {
        driver.shown_as.image_channel_order = order;
        driver.calls.clear();
        EXPECT_TRUE(travels(opened, noise(frame), "shared through cl_khr_gl_sharing"));
        EXPECT_EQ(driver.calls, portable_order + portable_order);
    }
}

TEST_F(GlWithMockSharing, ATiledImageFillsABoxOfALevel) {
    const Device opened = gl::open_device({.limits = {.allocation_bytes = 256}});
    const GLuint name = make_by_gl(GL_RGBA8, noise({{60, 30}, rgba8}).view());
    glGenerateMipmap(GL_TEXTURE_2D);
    const auto level = [&] { return read_by_gl(name, {{30, 15}, rgba8}, GL_RGBA, GL_UNSIGNED_BYTE, 1); };
    const HostImage picture = noise(frame);
    const HostImage expected = pasted(level().view(), picture.view().upside_down(), {4, 3});
    const Image image = upload(opened, picture.view());
    ASSERT_GT(image.tiles().size(), 1U);

    const gl::Texture box = gl::Texture::wrap(name, 1).crop({1, 1, 25, 12}).crop({3, 2, 19, 8});
    EXPECT_EQ(gl::copy(image.upside_down(), box).path, gl::Path::shared);
    EXPECT_TRUE(agree(expected.view(), level().view()));
    EXPECT_EQ(gl::copy(box, image).path, gl::Path::shared);
    EXPECT_TRUE(agree(picture.view().upside_down(), download(image).view()));
}

TEST_F(GlWithMockSharing, WhatCannotBeSharedIsCopiedWithTheReason) {
    const Device opened = gl::open_device();
    EXPECT_TRUE(travels(opened, noise({frame.extent, rgb8}), "does not share this texture (status -39)"));
    for (const cl_image_format format : {cl_image_format{CL_RGBA, CL_FLOAT}, {CL_A, CL_UNORM_INT8}}) {
        driver.shown_as = format;
        EXPECT_TRUE(travels(opened, noise(frame), "in another format"));
    }
    driver.runs_gl = false;
    EXPECT_TRUE(travels(gl::open_device(), noise(frame), "not opened for this OpenGL context"));
    const off_screen::Context other;
    EXPECT_TRUE(travels(opened, noise(frame), "not opened for this OpenGL context"));
    EXPECT_EQ(driver.calls, "");
}

TEST_F(GlWithMockSharing, AFailureLeavesTheTextureWithOpenGl) {
    const Device opened = gl::open_device();
    const gl::Texture texture(frame);
    cl_mem buffer = clCreateBuffer(opened.context(), CL_MEM_READ_ONLY, frame.packed_bytes(), nullptr, nullptr);
    const Image read_only = Image::wrap(opened, buffer, frame);
    clReleaseMemObject(buffer);
    EXPECT_TRUE(fails(ErrorKind::argument, "CL_MEM_READ_ONLY", [&] { gl::copy(texture, read_only); }));
    EXPECT_EQ(std::exchange(driver.calls, ""), portable_order);

    driver.acquire_status = CL_OUT_OF_RESOURCES;
    EXPECT_TRUE(fails(ErrorKind::device, "take a texture from OpenGL", [&] { gl::copy(read_only, texture); }));
    EXPECT_EQ(driver.calls, "glFinish acquire ");
}

}  // namespace
}  // namespace pelwave::test
