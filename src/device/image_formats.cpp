#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "device/opencl.hpp"

namespace pelwave {

namespace {

std::string name_of(cl_uint constant) {
    static const std::map<cl_uint, const char*> names = {
        {CL_R, "R"},
        {CL_A, "A"},
        {CL_RG, "RG"},
        {CL_RA, "RA"},
        {CL_RGB, "RGB"},
        {CL_RGBA, "RGBA"},
        {CL_BGRA, "BGRA"},
        {CL_ARGB, "ARGB"},
        {CL_INTENSITY, "INTENSITY"},
        {CL_LUMINANCE, "LUMINANCE"},
        {CL_SNORM_INT8, "snorm8"},
        {CL_SNORM_INT16, "snorm16"},
        {CL_UNORM_INT8, "unorm8"},
        {CL_UNORM_INT16, "unorm16"},
        {CL_UNORM_SHORT_565, "565"},
        {CL_UNORM_SHORT_555, "555"},
        {CL_UNORM_INT_101010, "101010"},
        {CL_SIGNED_INT8, "i8"},
        {CL_SIGNED_INT16, "i16"},
        {CL_SIGNED_INT32, "i32"},
        {CL_UNSIGNED_INT8, "u8"},
        {CL_UNSIGNED_INT16, "u16"},
        {CL_UNSIGNED_INT32, "u32"},
        {CL_HALF_FLOAT, "half"},
        {CL_FLOAT, "float"},
    };
    const auto found = names.find(constant);
    return found != names.end() ? found->second : fmt::format("{:#x}", constant);
}

}  // namespace

std::vector<ImageFormats> Device::image_formats() const {
    if (info().limits.image_2d.width == 0) return {};
    const auto ask = [&](cl_uint room, cl_image_format* formats) {
        cl_uint count = 0;
        detail::check(
            clGetSupportedImageFormats(context(), CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, room, formats, &count),
            "list its image formats");
        return count;
    };
    const cl_uint count = ask(0, nullptr);
    std::vector<cl_image_format> formats(count);
    if (count > 0) ask(count, formats.data());

    std::map<cl_channel_order, std::vector<std::string>> by_order;
    for (const cl_image_format& format : formats) {
        by_order[format.image_channel_order].push_back(name_of(format.image_channel_data_type));
    }
    std::vector<ImageFormats> result;
    result.reserve(by_order.size());
    for (auto& [order, types] : by_order) result.push_back({name_of(order), std::move(types)});
    return result;
}

}  // namespace pelwave
