// Both C++ and OpenCL C read this file.
#pragma once

#ifdef __cplusplus
#include <cstdint>

namespace pelwave::detail {
#endif

// A run of bytes and its place in the finished codestream.
struct Piece {
    uint64_t from;
    uint64_t to;
    uint32_t length;
    uint32_t is_header;  // Whether it comes from the headers' bytes, and not from the blocks'.
};

#ifdef __cplusplus
}
#endif
