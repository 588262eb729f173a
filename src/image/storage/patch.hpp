#pragma once

#include <pelwave/operand.hpp>

#include "device/memory_pool.hpp"

namespace pelwave::detail {

/// Runs and texels of any format are aligned where their columns are multiples of this.
constexpr int aligned_columns = 16;

/// How a memory object holds pixels.
struct Texels {
    cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
    cl_channel_order order = 0;
    cl_channel_type channel_type = 0;
    std::size_t bytes = 0;
    /// The pixels in a texel.
    std::size_t greys = 1;

    [[nodiscard]] bool in_buffer() const { return type == CL_MEM_OBJECT_BUFFER; }
};

/// A picture that lies in one memory object.
struct Patch {
    Buffer memory;
    Shape shape;
    /// In a buffer. They are whole numbers of samples.
    Bytes offset{};
    Pitches pitches{};
    /// In an OpenCL image, which has one plane.
    Texels texels{};
    Point corner{};
    bool upside_down = false;
    std::size_t image_width = 0;
    /// What kernels may do with the memory, and what its address is a multiple of. Only a caller's own has less.
    bool readable = true;
    bool writable = true;
    std::size_t alignment = 16;

    [[nodiscard]] Patch crop(const Box& box) const;
    [[nodiscard]] Patch turned_over() const;
    [[nodiscard]] Patch planes(int first, int count) const;

    /// Whether no texel is shared with a pixel outside the patch.
    [[nodiscard]] bool fills_its_texels() const;

    /// Rows start at multiples of 16 bytes and of 4 samples, for vector access.
    static Pitches aligned_pitches(const Shape& shape);
    static std::size_t aligned_bytes(const Shape& shape);
    static Patch allocate(const Device& device, const Shape& shape);
};

/// The memory of an image and of all its parts.
struct TileGrid {
    Shape shape;
    /// Of every tile but the last along an axis.
    Extent tile_size;
    /// By plane, slice, row and column. A tile has all planes, or one.
    std::vector<Patch> tiles;
    ImageOptions options{};
    std::string reason{};
};

struct PlacedPatch {
    Point at;
    int plane;
    Patch patch;

    [[nodiscard]] Box box() const { return Box::at(at, patch.shape.extent); }
};

/// An image's part of each tile that it touches.
std::vector<PlacedPatch> patches_of(const Image& image);

/// The image's patch, if it is one, and lies in a buffer.
std::optional<Patch> plain_patch(const Image& image);

/// The plain patches of inputs or outputs, if all are images that lie in one buffer. Otherwise none.
template <typename Operand>
std::vector<Patch> plain_patches(const std::vector<Operand>& operands) {
    std::vector<Patch> patches;
    for (const Operand& operand : operands) {
        const auto* image = std::get_if<Image>(&operand.picture());
        const std::optional<Patch> patch = image != nullptr ? plain_patch(*image) : std::nullopt;
        if (!patch || (!patches.empty() && patch->memory != patches[0].memory)) return {};
        patches.push_back(*patch);
    }
    return patches;
}

Image image_of(const Device& device, const Patch& patch, std::string reason = "It was made by an operation.");

/// A new image that was asked for as `model` was.
Image image_like(const Image& model, const Shape& shape);

void check_on_device(const Image& image, const Device& device);

}  // namespace pelwave::detail
