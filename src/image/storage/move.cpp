#include "image/storage/move.hpp"

#include <array>

#include "device/device_state.hpp"
#include "image/kernel/kernel_call.hpp"
#include "image/shape.hpp"
#include "image/storage/choice.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

void move_by_kernel(const Device& device, const Patch& source, const Patch& target) {
    const Extent& extent = target.shape.extent;
    if (extent.pixels() == 0) return;
    const PixelKernel kernel = PixelKernel::built_in(device, "image/copy.cl", {.defines = {{"BY_BITS", "1"}}});
    const Region all = Region::of(extent);
    KernelCall(kernel, {}, extent).launch(all, std::array{Window{source, all, extent}, Window{target, all, extent}});
}

Patch columns_of(const Patch& patch, std::size_t first, std::size_t count) {
    return patch.crop(Box::at({first}, {count, patch.shape.extent.height, patch.shape.extent.depth}));
}

/// For columns within one texel, whose other greys are read and written again.
void move_into_texel(const Device& device, const Patch& source, const Patch& target) {
    if (target.shape.extent.width == 0) return;
    Patch texel = target;
    texel.corner.x -= target.corner.x % target.texels.greys;
    texel.shape.extent.width = std::min(target.texels.greys, target.image_width - texel.corner.x);
    const Patch merged = Patch::allocate(device, texel.shape);
    move_by_kernel(device, texel, merged);
    move_by_kernel(device, source, columns_of(merged, target.corner.x - texel.corner.x, target.shape.extent.width));
    move_by_kernel(device, merged, texel);
}

/// A stand-in for a caller's image that kernels may not reach. OpenCL's own copies want packed rows in a buffer, and
/// NVIDIA's driver copies a 1D array only to another.
Patch stand_in_for(const Device& device, const Patch& image) {
    if (image.texels.in_buffer()) {
        fail(ErrorKind::argument, "the wrapped buffer was made with {}, which forbids this work",
             image.readable ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
    }
    if (image.texels.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) return allocate_tile(device, image.shape, image.texels);
    Patch buffer{device.state().allocate(image.shape.packed_bytes()), image.shape};
    settle_pitches(buffer.pitches, buffer.shape);
    return buffer;
}

/// Between an image and its stand-in, both the right way up.
void move_by_driver(const Device& device, const Patch& source, const Patch& target) {
    const Extent& size = source.shape.extent;
    const std::array region{size.width, size.height, size.depth};
    const std::array from{source.corner.x, source.corner.y, source.corner.z};
    const std::array to{target.corner.x, target.corner.y, target.corner.z};
    cl_mem read = source.memory->memory.get();
    cl_mem written = target.memory->memory.get();
    cl_int status = CL_SUCCESS;
    if (source.texels.in_buffer()) {
        status =
            clEnqueueCopyBufferToImage(device.queue(), read, written, 0, to.data(), region.data(), 0, nullptr, nullptr);
    } else if (target.texels.in_buffer()) {
        status = clEnqueueCopyImageToBuffer(device.queue(), read, written, from.data(), region.data(), 0, 0, nullptr,
                                            nullptr);
    } else {
        status = clEnqueueCopyImage(device.queue(), read, written, from.data(), to.data(), region.data(), 0, nullptr,
                                    nullptr);
    }
    check(status, "copy a wrapped image");
}

}  // namespace

void move_pixels(const Device& device, const Patch& source, const Patch& target) {
    if (!source.readable || !target.writable) {
        const Patch& wrapped = source.readable ? target : source;
        if (wrapped.upside_down) return move_pixels(device, source.turned_over(), target.turned_over());
        const Patch stand_in = stand_in_for(device, wrapped);
        (source.readable ? move_pixels : move_by_driver)(device, source, stand_in);
        return (source.readable ? move_by_driver : move_pixels)(device, stand_in, target);
    }
    if (target.fills_its_texels()) return move_by_kernel(device, source, target);

    const std::size_t width = target.shape.extent.width;
    const std::size_t head = std::min(width, round_up(target.corner.x, target.texels.greys) - target.corner.x);
    const std::size_t tail = (width - head) % target.texels.greys;
    move_into_texel(device, columns_of(source, 0, head), columns_of(target, 0, head));
    move_by_kernel(device, columns_of(source, head, width - head - tail),
                   columns_of(target, head, width - head - tail));
    move_into_texel(device, columns_of(source, width - tail, tail), columns_of(target, width - tail, tail));
}

}  // namespace pelwave::detail
