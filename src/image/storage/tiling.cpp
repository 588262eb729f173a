#include <algorithm>

#include "device/device_state.hpp"
#include "image/shape.hpp"
#include "image/storage/choice.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

Extent texels_of(const Extent& pixels, const Texels& texels) {
    return {divide_up(pixels.width, texels.greys), pixels.height, pixels.depth};
}

std::size_t tile_bytes(const Shape& tile, const Texels& texels) {
    return texels.in_buffer() ? Patch::aligned_bytes(tile) : texels_of(tile.extent, texels).pixels() * texels.bytes;
}

/// In pixels.
Extent largest_image(const DeviceLimits& limits, const Texels& texels) {
    Extent most{limits.image_2d.width, limits.image_2d.height, limits.image_layers};
    if (texels.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) most.height = limits.image_layers;
    if (texels.type == CL_MEM_OBJECT_IMAGE3D) most = {limits.image_3d[0], limits.image_3d[1], limits.image_3d[2]};
    most.width *= texels.greys;
    return most;
}

/// Rows stay whole for as long as they can, since transfers and kernels run along them.
Shape largest_tile(const DeviceLimits& limits, Shape tile, const Texels& texels, std::uint64_t most_bytes) {
    Extent& size = tile.extent;
    if (!texels.in_buffer()) {
        tile.planes = 1;
        const Extent most = largest_image(limits, texels);
        const std::size_t widest =
            most.width < aligned_columns ? most.width : most.width / aligned_columns * aligned_columns;
        size = {size.width <= most.width ? size.width : widest, std::min(size.height, most.height),
                std::min(size.depth, most.depth)};
    }
    while (tile_bytes(tile, texels) > most_bytes) {
        if (size.depth > 1) {
            size.depth = divide_up(size.depth, 2);
        } else if (size.height > 1) {
            size.height = divide_up(size.height, 2);
        } else if (size.width > aligned_columns) {
            size.width = round_up(divide_up(size.width, 2), aligned_columns);
        } else if (tile.planes > 1) {
            tile.planes = 1;
        } else if (size.width > 1) {
            size.width = divide_up(size.width, 2);
        } else {
            break;
        }
    }
    return tile;
}

std::vector<Patch> allocate_tiles(const Device& device, const Shape& whole, const Shape& tile, const Texels& texels) {
    std::vector<Patch> tiles;
    const Extent& size = tile.extent;
    for (int plane = 0; plane < whole.planes; plane += tile.planes) {
        for (std::size_t z = 0; z < whole.extent.depth; z += size.depth) {
            for (std::size_t y = 0; y < whole.extent.height; y += size.height) {
                for (std::size_t x = 0; x < whole.extent.width; x += size.width) {
                    const Extent own{std::min(size.width, whole.extent.width - x),
                                     std::min(size.height, whole.extent.height - y),
                                     std::min(size.depth, whole.extent.depth - z)};
                    tiles.push_back(allocate_tile(device, resized(tile, own), texels));
                }
            }
        }
    }
    return tiles;
}

void check_budget(const Device& device, const Shape& shape, const Texels& texels) {
    const std::uint64_t bytes = tile_bytes(shape, texels) * (texels.in_buffer() ? 1 : shape.planes);
    if (const MemoryUse use = device.memory_use(); bytes > use.budget - use.in_use) {
        fail(ErrorKind::memory,
             "an image of {} needs {} bytes of device memory, and {} of {} are available; store it in a smaller "
             "format, or give the work host views, which are streamed",
             to_string(shape), bytes, use.budget - use.in_use, use.budget);
    }
}

}  // namespace

Patch allocate_tile(const Device& device, const Shape& shape, const Texels& texels) {
    if (texels.in_buffer()) return Patch::allocate(device, shape);
    const ImageRequest request{texels.type, texels.order, texels.channel_type, texels_of(shape.extent, texels)};
    return {.memory = device.state().allocate(tile_bytes(shape, texels), request),
            .shape = shape,
            .texels = texels,
            .image_width = shape.extent.width};
}

TileGrid allocate_grid(const Device& device, const Shape& shape, const StorageChoice& choice) {
    if (shape.extent.pixels() == 0) return {shape, {1}, {Patch::allocate(device, shape)}, {}, choice.reason};
    const Texels& texels = choice.texels;
    const DeviceLimits& limits = device.info().limits;
    check_budget(device, shape, texels);

    // A driver whose memory is in fragments may still have room for smaller tiles.
    constexpr int most_attempts = 5;
    std::uint64_t most_bytes = limits.allocation_bytes;
    for (int attempt = 1;; ++attempt) {
        const Shape tile = largest_tile(limits, shape, texels, most_bytes);
        std::string reason = choice.reason;
        if (attempt > 1) {
            reason += " The driver refused larger tiles.";
        } else if (tile != largest_tile(limits, shape, texels, UINT64_MAX)) {
            reason += fmt::format(" The device's largest allocation is {} bytes.", limits.allocation_bytes);
        } else if (tile.extent != shape.extent) {
            reason += " It is past the device's image limits.";
        }
        try {
            return {shape, tile.extent, allocate_tiles(device, shape, tile, texels), {}, reason};
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::memory || attempt == most_attempts) throw;
            most_bytes = tile_bytes(tile, texels) / 3;
        }
    }
}

}  // namespace pelwave::detail
