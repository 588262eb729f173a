#include <pelwave/image.hpp>

#include <map>

#include "device/image_formats.hpp"
#include "image/shape.hpp"
#include "image/storage/choice.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

GridView new_grid(const Device& device, const Shape& shape, const ImageOptions& options) {
    check_shape(shape);
    auto grid = std::make_shared<TileGrid>(allocate_grid(device, shape, choose_storage(device, shape, options)));
    grid->options = options;
    return {std::move(grid)};
}

std::string kind_of(const Texels& texels) {
    if (texels.in_buffer()) return "buffer";
    static const std::map<cl_mem_object_type, const char*> types = {{CL_MEM_OBJECT_IMAGE1D, "1D"},
                                                                    {CL_MEM_OBJECT_IMAGE1D_BUFFER, "1D"},
                                                                    {CL_MEM_OBJECT_IMAGE1D_ARRAY, "1D array"},
                                                                    {CL_MEM_OBJECT_IMAGE2D, "2D"},
                                                                    {CL_MEM_OBJECT_IMAGE2D_ARRAY, "2D array"},
                                                                    {CL_MEM_OBJECT_IMAGE3D, "3D"}};
    return fmt::format("{} {} {} image", types.at(texels.type), name_of(texels.order), name_of(texels.channel_type));
}

}  // namespace

Image::Image(const Device& device, const Shape& shape, const ImageOptions& options)
    : Image(device, shape, new_grid(device, shape, options)) {}

Image Image::plane(int index) const {
    if (index < 0 || index >= shape_.planes) {
        fail(ErrorKind::argument, "a picture of {} has no plane {}", to_string(shape_), index);
    }
    Image part = *this;
    part.shape_.planes = 1;
    part.view_.first_plane += index;
    return part;
}

Image Image::crop(const Box& box) const {
    Image part(device_, Part::cropped(shape_, {}, box).shape, view_);
    Point& corner = part.view_.corner;
    corner = {corner.x + box.x, view_.upside_down ? corner.y - box.y : corner.y + box.y, corner.z + box.z};
    return part;
}

Image Image::upside_down() const {
    if (shape_.extent.pixels() == 0) return *this;
    Image turned = crop(Box::at({0, shape_.extent.height - 1}, {1}));
    turned.shape_ = shape_;
    turned.view_.upside_down = !view_.upside_down;
    return turned;
}

Image Image::as(Dimensions dimensions) const {
    return {device_, Part::with_dimensions(shape_, {}, dimensions).shape, view_};
}

Image Image::as(const Format& format) const {
    if (format.channels() != shape_.format.channels() || format.pixel_bytes() != shape_.format.pixel_bytes()) {
        fail(ErrorKind::argument, "an image of {} cannot be viewed as {} channels of {}; copy it instead",
             to_string(shape_), format.channels(), to_string(format));
    }
    return {device_, {shape_.extent, format, shape_.planes, shape_.dimensions}, view_};
}

Image Image::as_greys(const std::optional<Format>& format) const {
    const Format& own = shape_.format;
    const Format channel(own.type(), 1, own.bits());
    const Format grey = format.value_or(own.meaning() == Meaning::normalised ? channel.normalised() : channel);
    const std::size_t count = own.pixel_bytes() / grey.pixel_bytes();
    const Texels& texels = view_.grid->tiles[0].texels;
    const bool is_unsigned_words = texels.channel_type == CL_UNSIGNED_INT32 && count >= 4;
    const bool suits_texels = texels.in_buffer() || (own.channels() == 4 && (count == 4 || is_unsigned_words));
    if (grey.channels() != 1 || grey.pixel_bytes() > size_of(own.type()) || !suits_texels)
        fail(ErrorKind::argument, "the image cannot be viewed as greys of {}: {}", to_string(grey), explain());
    const auto widened = [&](Shape shape) {
        shape.extent.width *= count;
        shape.format = grey;
        return shape;
    };
    const auto grid = std::make_shared<TileGrid>(*view_.grid);
    grid->shape = widened(grid->shape);
    check_shape(grid->shape);
    grid->tile_size.width *= count;
    grid->reason = "It is a view of the greys in another image.";
    for (Patch& tile : grid->tiles) {
        tile.shape = widened(tile.shape);
        tile.corner.x *= count;
        tile.image_width *= count;
        if (!texels.in_buffer()) tile.texels.greys = count;
    }
    GridView view = view_;
    view.grid = grid;
    view.corner.x *= count;
    return {device_, widened(shape_), view};
}

Storage Image::storage() const {
    const Texels& texels = view_.grid->tiles[0].texels;
    if (texels.in_buffer()) return Storage::buffer;
    // With 32-bit greys the two packings are the same, and go by the name that was asked for.
    const bool is_packed_16 = texels.greys > 4 || view_.grid->options.storage == Storage::packed_16;
    return texels.greys == 1 ? Storage::image : is_packed_16 ? Storage::packed_16 : Storage::packed_4;
}

std::string Image::explain() const {
    const TileGrid& grid = *view_.grid;
    const Texels& texels = grid.tiles[0].texels;
    std::string text =
        fmt::format("{}, in {}one {}", to_string(shape_), shape_ == grid.shape ? "" : "a part of ", kind_of(texels));
    if (texels.greys > 1) text += fmt::format(" with {} greys a texel", texels.greys);
    if (const Extent& tile = grid.tile_size; grid.tiles.size() > 1) {
        text += fmt::format(" for each of {} tiles of up to {}x{}x{}", grid.tiles.size(), tile.width, tile.height,
                            tile.depth);
    }
    return text + ". " + grid.reason;
}

std::vector<ImageTile> Image::tiles() const {
    const std::vector<PlacedPatch> patches = patches_of(*this);
    std::vector<ImageTile> all;
    all.reserve(patches.size());
    for (const PlacedPatch& placed : patches) {
        const Patch& patch = placed.patch;
        all.push_back({placed.box(), placed.plane, patch.shape.planes, patch.memory->memory.get(), patch.offset,
                       patch.pitches, patch.corner, patch.upside_down});
    }
    return all;
}

ImageTile Image::tile() const {
    const std::vector<ImageTile> all = tiles();
    if (all.size() != 1) {
        fail(ErrorKind::argument, "the image lies in {} memory objects, which tiles() lists: {}", all.size(),
             explain());
    }
    return all[0];
}

}  // namespace pelwave
