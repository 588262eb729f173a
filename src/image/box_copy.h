// What the host tells the copy kernel. Both C++ and OpenCL C read this file.
#pragma once

#ifdef __cplusplus
#include <cstdint>

namespace pelwave::detail {
#endif

// Everything is counted in the units that the kernel moves.
struct BoxSide {
    int64_t offset, row_step, slice_step, plane_step;
};

struct BoxCopy {
    struct BoxSide source, target;
    uint64_t units;
    uint64_t width;
    uint64_t period;  // A source row repeats after this many units.
    uint32_t height, depth;
};

#ifdef __cplusplus
}
#endif
