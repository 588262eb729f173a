#include "image/storage/move.hpp"

#include <array>

#include "device/device_state.hpp"
#include "image/kernel/kernel_call.hpp"
#include "image/shape.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// Calls `transfer(first_host_row, rows)` for each run of evenly spaced rows, from the lowest address up.
template <typename View, typename Transfer>
void for_each_run(const Patch& patch, const View& view, Transfer transfer) {
    if (is_bottom_up(view.pitches())) return for_each_run(patch.turned_over(), view.upside_down(), transfer);
    const Extent& extent = patch.shape.extent;
    const auto slices_adjoin = [&](const Pitches& pitches) {
        return pitches.offset_of(extent.height, 0, 0) == pitches.slice.count();
    };
    const std::size_t slices = slices_adjoin(patch.pitches) && slices_adjoin(view.pitches()) ? extent.depth : 1;
    for (int plane = 0; plane < patch.shape.planes; ++plane) {
        for (std::size_t z = 0; z < extent.depth; z += slices) {
            const std::ptrdiff_t offset = patch.offset.count() + patch.pitches.offset_of(0, z, plane);
            transfer(view.row(0, plane, z), Rows{.row_bytes = patch.shape.row_bytes(),
                                                 .count = extent.height * slices,
                                                 .device_offset = static_cast<std::size_t>(offset),
                                                 .device_pitch = static_cast<std::size_t>(patch.pitches.row.count()),
                                                 .host_pitch = static_cast<std::size_t>(view.pitches().row.count())});
        }
    }
}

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

/// OpenCL's own copies reach a caller's image that kernels may not. They want packed rows, the right way up.
struct ImageDetour {
    ImageDetour(const Device& device, const Patch& image)
        : buffer{device.state().allocate(image.shape.packed_bytes()), image.shape},
          is_1d_array(image.texels.type == CL_MEM_OBJECT_IMAGE1D_ARRAY),
          region{image.shape.extent.width, image.shape.extent.height, image.shape.extent.depth} {
        if (image.texels.in_buffer()) {
            fail(ErrorKind::argument, "the wrapped buffer was made with {}, which forbids this work",
                 image.readable ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
        }
        settle_pitches(buffer.pitches, buffer.shape);
        const Point corner = image.upside_down ? image.turned_over().corner : image.corner;
        origin = {corner.x, corner.y, corner.z};
        if (image.upside_down) buffer = buffer.turned_over();
    }

    /// Calls `command(origin, region)`. NVIDIA's driver wants the layers of a 1D array on the third axis.
    template <typename Command>
    void copy(Command command) const {
        cl_int status = command(origin.data(), region.data());
        if (status == CL_INVALID_VALUE && is_1d_array) {
            status = command(std::array{origin[0], origin[2], origin[1]}.data(),
                             std::array{region[0], region[2], region[1]}.data());
        }
        check(status, "copy between an image and a buffer");
    }

    Patch buffer;
    bool is_1d_array;
    std::array<std::size_t, 3> origin{};
    std::array<std::size_t, 3> region;
};

}  // namespace

void move_pixels(const Device& device, const Patch& source, const Patch& target) {
    if (!source.readable) {
        const ImageDetour detour(device, source);
        detour.copy([&](const std::size_t* origin, const std::size_t* region) {
            return clEnqueueCopyImageToBuffer(device.queue(), source.memory->memory.get(),
                                              detour.buffer.memory->memory.get(), origin, region, 0, 0, nullptr,
                                              nullptr);
        });
        return move_pixels(device, detour.buffer, target);
    }
    if (!target.writable) {
        const ImageDetour detour(device, target);
        move_pixels(device, source, detour.buffer);
        return detour.copy([&](const std::size_t* origin, const std::size_t* region) {
            return clEnqueueCopyBufferToImage(device.queue(), detour.buffer.memory->memory.get(),
                                              target.memory->memory.get(), 0, origin, region, 0, nullptr, nullptr);
        });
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

void enqueue_upload(Queue& queue, const HostView& source, const Patch& target) {
    for_each_run(target, source, [&](const std::byte* host, const Rows& rows) {
        queue.write("upload pixels", host, target.memory, rows);
    });
}

void enqueue_download(Queue& queue, const Patch& source, const WritableView& target) {
    for_each_run(source, target,
                 [&](std::byte* host, const Rows& rows) { queue.read("download pixels", source.memory, host, rows); });
}

}  // namespace pelwave::detail
