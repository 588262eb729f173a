// What the host device tells a kernel. Both C++ and OpenCL C read this file.
#pragma once

#ifdef __cplusplus
#include <cstdint>

namespace pelwave::detail {
#endif

// The work-items that one call runs, of a launch of `size`. Each is a work-group by itself.
struct WorkRange {
    uint64_t begin[3], end[3], size[3];
};

#ifdef __cplusplus
}
#endif
