#include "image/storage/patch.hpp"

#include "device/device_state.hpp"
#include "image/shape.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// The part of a run of pixels that lies in one tile.
struct Stretch {
    std::size_t tile;
    std::size_t in_tile;
    std::size_t in_run;
    std::size_t count;
};

std::vector<Stretch> stretches(std::size_t first, std::size_t count, std::size_t tile_size) {
    std::vector<Stretch> all;
    for (std::size_t done = 0; done < count; done += all.back().count) {
        const std::size_t in_tile = (first + done) % tile_size;
        all.push_back({(first + done) / tile_size, in_tile, done, std::min(count - done, tile_size - in_tile)});
    }
    return all;
}

}  // namespace

Patch Patch::crop(const Box& box) const {
    const Part part = Part::cropped(shape, pitches, box);
    Patch result = *this;
    result.shape = part.shape;
    if (texels.in_buffer()) {
        result.offset = Bytes(offset.count() + part.offset);
    } else {
        result.corner = {corner.x + box.x, upside_down ? corner.y - box.y : corner.y + box.y, corner.z + box.z};
    }
    return result;
}

Patch Patch::turned_over() const {
    if (shape.extent.pixels() == 0) return *this;
    Patch result = crop(Box::at({0, shape.extent.height - 1}, {1}));
    result.shape = shape;
    result.pitches.row = -pitches.row;
    result.upside_down = !texels.in_buffer() && !upside_down;
    return result;
}

Patch Patch::planes(int first, int count) const {
    Patch result = *this;
    result.shape.planes = count;
    result.offset = Bytes(offset.count() + pitches.offset_of(0, 0, first));
    return result;
}

bool Patch::fills_its_texels() const {
    const std::size_t end = corner.x + shape.extent.width;
    return corner.x % texels.greys == 0 && (end % texels.greys == 0 || end == image_width);
}

Pitches Patch::aligned_pitches(const Shape& shape) {
    check_shape(shape);
    const std::size_t row = round_up(shape.row_bytes(), std::max<std::size_t>(16, 4 * size_of(shape.format.type())));
    const std::size_t slice = row * shape.extent.height;
    return {Bytes(row), Bytes(slice), Bytes(slice * shape.extent.depth)};
}

std::size_t Patch::aligned_bytes(const Shape& shape) {
    return static_cast<std::size_t>(aligned_pitches(shape).plane.count()) * shape.planes;
}

Patch Patch::allocate(const Device& device, const Shape& shape) {
    return {device.state().allocate(aligned_bytes(shape)), shape, Bytes(0), aligned_pitches(shape)};
}

std::vector<PlacedPatch> patches_of(const Image& image) {
    const Shape& shape = image.shape();
    const Extent& extent = shape.extent;
    if (extent.pixels() == 0) return {};
    const GridView& view = image.view();
    const TileGrid& grid = *view.grid;
    const auto tiles_along = [&](int axis) { return divide_up(grid.shape.extent[axis], grid.tile_size[axis]); };
    const bool tiles_hold_all_planes = grid.tiles[0].shape.planes == grid.shape.planes;
    const std::size_t top = view.upside_down ? view.corner.y + 1 - extent.height : view.corner.y;

    std::vector<PlacedPatch> patches;
    for (int plane = 0; plane < (tiles_hold_all_planes ? 1 : shape.planes); ++plane) {
        const std::size_t sheet = tiles_hold_all_planes ? 0 : view.first_plane + plane;
        for (const Stretch& z : stretches(view.corner.z, extent.depth, grid.tile_size.depth)) {
            for (const Stretch& y : stretches(top, extent.height, grid.tile_size.height)) {
                for (const Stretch& x : stretches(view.corner.x, extent.width, grid.tile_size.width)) {
                    const std::size_t row = (sheet * tiles_along(2) + z.tile) * tiles_along(1) + y.tile;
                    Patch patch = grid.tiles[row * tiles_along(0) + x.tile].crop(
                        Box::at({x.in_tile, y.in_tile, z.in_tile}, {x.count, y.count, z.count}));
                    if (tiles_hold_all_planes) patch = patch.planes(view.first_plane, shape.planes);
                    if (view.upside_down) patch = patch.turned_over();
                    patch.shape.format = shape.format;
                    patch.shape.dimensions = shape.dimensions;
                    const std::size_t first_row = view.upside_down ? extent.height - y.in_run - y.count : y.in_run;
                    patches.push_back({{x.in_run, first_row, z.in_run}, plane, std::move(patch)});
                }
            }
        }
    }
    return patches;
}

std::optional<Patch> plain_patch(const Image& image) {
    std::vector<PlacedPatch> patches = patches_of(image);
    if (patches.size() != 1) return std::nullopt;
    const Patch& patch = patches[0].patch;
    if (!patch.texels.in_buffer() || !patch.readable || !patch.writable || patch.alignment < 16) return std::nullopt;
    return patch;
}

Image image_of(const Device& device, const Patch& patch, std::string reason) {
    return {device, patch.shape,
            GridView{
                std::make_shared<TileGrid>(TileGrid{patch.shape, patch.shape.extent, {patch}, {}, std::move(reason)})}};
}

Image image_like(const Image& model, const Shape& shape) {
    return {model.device(), shape, model.view().grid->options};
}

void check_on_device(const Image& image, const Device& device) {
    if (image.device() != device) fail(ErrorKind::argument, "the image belongs to another Device object");
}

}  // namespace pelwave::detail
