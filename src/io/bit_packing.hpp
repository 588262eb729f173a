#pragma once

#include "io/rows.hpp"

namespace pelwave::detail {

/// Between whole samples, in the smallest type that holds them, and bits without gaps, the highest first. A sign is
/// extended.
void unpack_bits(const std::uint8_t* stream, int bits, bool is_signed, WritableBytes samples);
void pack_bits(ByteSpan samples, int bits, std::uint8_t* stream);

}  // namespace pelwave::detail
