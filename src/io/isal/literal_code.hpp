#pragma once

#include <isa-l/igzip_lib.h>

#include <pelwave/stream.hpp>

namespace pelwave::detail {

/// Huffman-only deflate, which ISA-L lacks. On noisy photographs the search for matches takes most of the time, and
/// those that it finds cost more bits than they save.
class LiteralCode {
public:
    /// Fitted to a sample of the bytes. Every byte value gets a code.
    explicit LiteralCode(ByteSpan bytes);

    /// The mean length of the codes, over a sample of these bytes.
    [[nodiscard]] double bits_per_byte(ByteSpan bytes) const;

    /// Writes a block, and an empty stored one to reach a byte boundary. Returns the end. The target must hold
    /// `deflate_capacity(bytes.size())`.
    std::uint8_t* write_block(ByteSpan bytes, std::uint8_t* target) const;

private:
    isal_hufftables tables_{};
};

/// A code has at most 15 bits.
constexpr std::size_t deflate_capacity(std::size_t bytes) {
    return 2 * bytes + 1024;
}

}  // namespace pelwave::detail
