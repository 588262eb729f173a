#pragma once

#include <string>
#include <vector>

#include <pelwave/device.hpp>

namespace pelwave::test {

/// A MOCK of cl_khr_gl_sharing, for 2D RGBA8 textures, which every driver seems to have while this object lives.
/// An ordinary OpenCL image stands for the texture: acquiring fills it from OpenGL, and releasing writes it back.
/// It checks pelwave's side of the extension, and says nothing of real drivers.
struct MockSharing {
    MockSharing();
    MockSharing(const MockSharing&) = delete;
    MockSharing& operator=(const MockSharing&) = delete;
    ~MockSharing();

    cl_device_id device[1]{};
    bool runs_gl = true;
    cl_int acquire_status = CL_SUCCESS;
    cl_image_format shown_as{CL_RGBA, CL_UNORM_INT8};

    /// The calls that order the two APIs, each followed by a space.
    std::string calls;
    cl_context context = nullptr;
    std::vector<cl_context_properties> properties;
    unsigned texture = 0;
    int level = 0;
    cl_mem_flags access = 0;
    Extent size;
};

}  // namespace pelwave::test
