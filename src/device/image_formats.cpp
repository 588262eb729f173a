#include "device/image_formats.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "device/device_state.hpp"

namespace pelwave {

using namespace detail;

std::string detail::name_of(cl_uint constant) {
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

std::vector<cl_image_format> detail::offered_formats(const DeviceState& device, cl_mem_object_type type) {
    if (device.info().limits.image_2d.width == 0) return {};
    const auto ask = [&](cl_uint room, cl_image_format* formats) {
        cl_uint count = 0;
        check(clGetSupportedImageFormats(device.context(), CL_MEM_READ_WRITE, type, room, formats, &count),
              "list its image formats");
        return count;
    };
    const cl_uint count = ask(0, nullptr);
    std::vector<cl_image_format> formats(count);
    if (count > 0) ask(count, formats.data());
    if (device.options().limits.four_channel_images_only) {
        std::erase_if(formats, [](const cl_image_format& format) {
            return format.image_channel_order != CL_RGBA && format.image_channel_order != CL_BGRA;
        });
    }
    return formats;
}

std::vector<ImageFormats> Device::image_formats() const {
    std::map<cl_channel_order, std::vector<std::string>> by_order;
    for (const cl_image_format& format : offered_formats(state(), CL_MEM_OBJECT_IMAGE2D)) {
        by_order[format.image_channel_order].push_back(name_of(format.image_channel_data_type));
    }
    std::vector<ImageFormats> result;
    result.reserve(by_order.size());
    for (auto& [order, types] : by_order) result.push_back({name_of(order), std::move(types)});
    return result;
}

}  // namespace pelwave
