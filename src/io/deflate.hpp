#pragma once

#include <memory>

#include "io/rows.hpp"

// Deflate (RFC 1951) and its checksums: by ISA-L if the build has it, else by zlib.
namespace pelwave::detail {

/// The most that `append_deflated` takes at once.
constexpr std::size_t largest_deflate_input = 1 << 20;

/// Appends blocks that refer to nothing before them and end on a byte boundary, none of them final. Such runs of blocks
/// can be made on any threads and then joined. Equal bytes give equal blocks.
void append_deflated(ByteSpan bytes, std::vector<std::uint8_t>& stream);

/// These continue a checksum. CRC-32 starts at 0, and Adler-32 at 1.
std::uint32_t crc32_after(std::uint32_t crc, ByteSpan bytes);
std::uint32_t adler32_after(std::uint32_t adler, ByteSpan bytes);

/// Decompresses a zlib stream (RFC 1950).
class Inflater {
public:
    enum class Status { unfinished, finished, corrupt };

    Inflater();
    ~Inflater();

    /// Moves both spans past what it has used. It is finished only once the checksum has been found right.
    Status inflate(ByteSpan& input, WritableBytes& output);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace pelwave::detail
