#pragma once

#include <pelwave/picture_file.hpp>

// What the readers and writers share. Their rows are interleaved, in the host's byte order.
namespace pelwave::detail {

using WritableBytes = std::span<std::uint8_t>;

constexpr double metres_per_inch = 0.0254;

/// The shape of a file's picture, from the format of one sample. Throws if it is past the limits.
Shape picture_shape(const Extent& extent, const Format& sample, std::size_t components);

/// Throws if the rows that a file compresses together, and that must therefore be held together, are past the limit.
void check_band(const Shape& shape, double bytes);

inline std::size_t interleaved_row_bytes(const Shape& shape) {
    return shape.row_bytes() * shape.planes;
}

/// Grey or RGB, and alpha if the count is even.
Metadata usual_meaning(int components);

/// Copies samples of 1, 2 or 4 bytes. The steps count samples.
void copy_samples(std::size_t count, std::size_t sample_bytes, const void* from, std::size_t from_step, void* to,
                  std::size_t to_step);

/// The row in the smallest type that has the format's bits: itself, or else a copy in `room`.
ByteSpan narrowed(ByteSpan row, const Format& format, std::vector<std::uint8_t>& room);

/// Between the byte orders, for samples of 1 to 4 bytes.
void swap_bytes(WritableBytes samples, std::size_t sample_bytes);

/// Between whole samples and bits without gaps, the highest first. A sign is extended.
void unpack_bits(const std::uint8_t* stream, int bits, bool is_signed, WritableBytes samples);
void pack_bits(ByteSpan samples, int bits, std::uint8_t* stream);

/// "A, B and C", cut off after a dozen.
std::string listed(const std::vector<std::string>& names);

}  // namespace pelwave::detail
