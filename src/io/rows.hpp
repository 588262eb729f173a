#pragma once

#include <pelwave/picture_file.hpp>

#include "support/lost_names.hpp"

// What the readers and writers share. Their rows are interleaved, in the host's byte order.
namespace pelwave::detail {

using WritableBytes = std::span<std::uint8_t>;

/// The shape of a file's picture, from the format of one sample. Throws if it is past the limits.
Shape picture_shape(const Extent& extent, const Format& sample, std::size_t components);

/// Throws if the rows that a file compresses together, and that must therefore be held together, are past the limit.
void check_band(const Shape& shape, double bytes);

inline std::size_t interleaved_row_bytes(const Shape& shape) {
    return shape.row_bytes() * shape.planes;
}

/// Grey or RGB, and alpha if the count is even.
Metadata usual_meaning(int components);

/// Calls the visitor with an unsigned integer of 1, 2 or 4 bytes.
template <typename Visitor>
void visit_word(std::size_t bytes, Visitor&& visitor) {
    bytes == 1 ? visitor(std::uint8_t{}) : bytes == 2 ? visitor(std::uint16_t{}) : visitor(std::uint32_t{});
}

/// Copies samples of 1, 2 or 4 bytes. The steps count samples.
void copy_samples(std::size_t count, std::size_t sample_bytes, const void* from, std::size_t from_step, void* to,
                  std::size_t to_step);

/// The row in the smallest type that has the format's bits: itself, or else a copy in `room`.
ByteSpan narrowed(ByteSpan row, const Format& format, std::vector<std::uint8_t>& room);

/// Between the byte orders, for samples of 1 to 4 bytes.
void swap_bytes(WritableBytes samples, std::size_t sample_bytes);

}  // namespace pelwave::detail
