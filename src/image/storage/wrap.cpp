#include <bit>
#include <map>

#include "device/image_formats.hpp"
#include "image/shape.hpp"
#include "image/storage/patch.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

template <typename Value>
Value ask(cl_mem memory, cl_mem_info name) {
    return query<Value>(clGetMemObjectInfo, memory, name);
}

Patch retained(const Device& device, cl_mem memory, bool buffer_wanted) {
    if (device.is_host()) fail(ErrorKind::argument, "OpenCL's memory needs an OpenCL device, not the host");
    if (memory == nullptr) fail(ErrorKind::argument, "wrap needs a memory object");
    if (ask<cl_context>(memory, CL_MEM_CONTEXT) != device.context()) {
        fail(ErrorKind::argument, "the memory object belongs to another context; see Device::adopt");
    }
    const Texels texels{ask<cl_mem_object_type>(memory, CL_MEM_TYPE)};
    if (texels.in_buffer() != buffer_wanted) {
        fail(ErrorKind::argument, "a buffer is wrapped with a shape, and an OpenCL image without one");
    }
    const auto flags = ask<cl_mem_flags>(memory, CL_MEM_FLAGS);
    const auto bytes = ask<std::size_t>(memory, CL_MEM_SIZE);
    // A CPU works in the host memory that a buffer was made over, wherever that starts.
    const auto host_address = reinterpret_cast<std::uintptr_t>(ask<void*>(memory, CL_MEM_HOST_PTR));
    check(clRetainMemObject(memory), "retain the memory object");
    return {.memory = std::make_shared<Allocation>(Allocation{OwnedMemory(memory), bytes}),
            .shape = {},
            .texels = texels,
            .readable = (flags & CL_MEM_WRITE_ONLY) == 0,
            .writable = (flags & CL_MEM_READ_ONLY) == 0,
            .alignment = std::size_t{1} << std::countr_zero(host_address | 16)};
}

Format format_of(const cl_image_format& texel) {
    static const std::map<cl_channel_order, int> channels = {{CL_R, 1},  {CL_LUMINANCE, 1}, {CL_INTENSITY, 1},
                                                             {CL_RG, 2}, {CL_RGBA, 4},      {CL_BGRA, 4}};
    using enum SampleType;
    static const std::map<cl_channel_type, std::pair<SampleType, bool>> types = {
        {CL_UNSIGNED_INT8, {u8, false}}, {CL_UNSIGNED_INT16, {u16, false}}, {CL_UNSIGNED_INT32, {u32, false}},
        {CL_SIGNED_INT8, {i8, false}},   {CL_SIGNED_INT16, {i16, false}},   {CL_SIGNED_INT32, {i32, false}},
        {CL_UNORM_INT8, {u8, true}},     {CL_UNORM_INT16, {u16, true}},     {CL_SNORM_INT8, {i8, true}},
        {CL_SNORM_INT16, {i16, true}},   {CL_HALF_FLOAT, {f16, false}},     {CL_FLOAT, {f32, false}}};
    if (!channels.contains(texel.image_channel_order) || !types.contains(texel.image_channel_data_type)) {
        fail(ErrorKind::unsupported, "an image of {} {} texels cannot be wrapped; R, RG, RGBA and BGRA can",
             name_of(texel.image_channel_order), name_of(texel.image_channel_data_type));
    }
    const auto [type, is_normalised] = types.at(texel.image_channel_data_type);
    Format format(type, channels.at(texel.image_channel_order));
    if (is_normalised) format = format.normalised();
    return texel.image_channel_order == CL_BGRA ? format.blue_first() : format;
}

Shape shape_of_image(cl_mem image, cl_mem_object_type type, const Format& format) {
    const auto size = [&](cl_image_info name) { return query<std::size_t>(clGetImageInfo, image, name); };
    const std::size_t width = size(CL_IMAGE_WIDTH);
    switch (type) {
        case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {{width, size(CL_IMAGE_ARRAY_SIZE)}, format, 1, Dimensions::d1_array};
        case CL_MEM_OBJECT_IMAGE2D: return {{width, size(CL_IMAGE_HEIGHT)}, format, 1, Dimensions::d2};
        case CL_MEM_OBJECT_IMAGE2D_ARRAY:
            return {{width, size(CL_IMAGE_HEIGHT), size(CL_IMAGE_ARRAY_SIZE)}, format, 1, Dimensions::d2_array};
        case CL_MEM_OBJECT_IMAGE3D:
            return {{width, size(CL_IMAGE_HEIGHT), size(CL_IMAGE_DEPTH)}, format, 1, Dimensions::d3};
        default: return {{width}, format, 1, Dimensions::d1};
    }
}

}  // namespace

Image Image::wrap(const Device& device, cl_mem image) {
    Patch patch = retained(device, image, false);
    const auto texel = query<cl_image_format>(clGetImageInfo, image, CL_IMAGE_FORMAT);
    patch.shape = shape_of_image(image, patch.texels.type, format_of(texel));
    patch.texels = {patch.texels.type, texel.image_channel_order, texel.image_channel_data_type,
                    patch.shape.format.pixel_bytes()};
    patch.image_width = patch.shape.extent.width;
    if (patch.texels.type == CL_MEM_OBJECT_IMAGE3D)
        patch.writable &= device.info().has_extension("cl_khr_3d_image_writes");
    return image_of(device, patch, "It is the caller's own.");
}

Image Image::wrap(const Device& device, cl_mem buffer, const Shape& shape, Pitches pitches, Bytes offset) {
    check_shape(shape);
    Patch patch = retained(device, buffer, true);
    const std::size_t span = settle_pitches(pitches, shape);
    if (offset.count() < 0 || span + offset.count() > patch.memory->bytes) {
        fail(ErrorKind::argument, "a picture of {} needs {} bytes from offset {}, but the buffer has {}",
             to_string(shape), span, offset.count(), patch.memory->bytes);
    }
    const auto sample_bytes = static_cast<std::ptrdiff_t>(size_of(shape.format.type()));
    for (const Bytes bytes : {offset, pitches.row, pitches.slice, pitches.plane}) {
        if (bytes.count() % sample_bytes != 0) {
            fail(ErrorKind::argument, "the offset and pitches in a buffer must be multiples of {} bytes, and one is {}",
                 sample_bytes, bytes.count());
        }
    }
    patch.shape = shape;
    patch.pitches = pitches;
    patch.offset = Bytes(offset.count() - (is_bottom_up(pitches) ? Part::upside_down(shape, pitches).offset : 0));
    return image_of(device, patch, "It is the caller's own.");
}

}  // namespace pelwave
