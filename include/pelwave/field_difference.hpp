#pragma once

#include <vector>

#include <pelwave/export.hpp>
#include <pelwave/operand.hpp>

// The absolute difference of each even row and the odd row below it, in stored numbers. Frames are grey, with unsigned
// samples of up to 16 bits; the layers of a 2D array are a batch. The last row of an odd height is left out.
namespace pelwave {

/// The map has the frames' format, and a row for each pair of theirs.
PELWAVE_API Shape field_difference_shape(const Shape& frames);
PELWAVE_API void field_difference(const Device& device, const Input& frames, const Output& map);
PELWAVE_API Image field_difference(const Image& frames);

/// In pixels of the frame: up to 256 each way, with an even height. Widths that are multiples of 16 are fastest.
constexpr Extent default_field_block{16, 16};

/// A 32-bit unsigned sum for each block. Those at the right and at the bottom may cover fewer pixels.
PELWAVE_API Shape field_block_sums_shape(const Shape& frames, Extent block = default_field_block);
PELWAVE_API void field_block_sums(const Device& device, const Input& frames, const Output& sums,
                                  Extent block = default_field_block);
PELWAVE_API Image field_block_sums(const Image& frames, Extent block = default_field_block);

/// A 64-bit total for each frame.
PELWAVE_API Shape field_totals_shape(const Shape& frames);
PELWAVE_API void field_totals(const Device& device, const Input& frames, const Output& totals);
PELWAVE_API std::vector<std::uint64_t> field_totals(const Device& device, const Input& frames);
inline std::vector<std::uint64_t> field_totals(const Image& frames) {
    return field_totals(frames.device(), frames);
}

}  // namespace pelwave
