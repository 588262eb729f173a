// Both C++ and OpenCL C read this file.
#pragma once

#ifdef __cplusplus
#include <cstdint>

namespace pelwave::detail {
#endif

enum { blocks_in_piece = 16 };

// A run of bytes and its place in the finished codestream.
struct Piece {
    uint64_t from;
    uint64_t to;
    uint32_t length;
    uint16_t is_header;  // Whether it comes from the headers' bytes, and not from the blocks'.
    uint16_t blocks;     // If not 0, it is the whole of so many blocks, and `from` is the first one's number.
};

#ifdef __cplusplus
}
#endif
