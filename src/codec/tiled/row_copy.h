// Rows that go from a decoded tile to their place in a picture. Both C++ and OpenCL C read this file.

#ifdef __cplusplus
#pragma once

#include <cstdint>

namespace pelwave::detail {
#endif

// In bytes. A `from` below 0 stands for zeros.
struct RowCopy {
    int64_t from, from_pitch;
    int64_t to, to_pitch;
    uint32_t row_bytes, rows;
};

#ifdef __cplusplus
}
#endif
