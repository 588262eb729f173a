// What the host and the transcoder's kernels tell each other. Both C++ and OpenCL C read this file.
#pragma once

#ifdef __cplusplus
#include <cstdint>

namespace pelwave::detail {
#endif

struct RecodeJob {
    int64_t indices;
    int32_t row_step;
    uint16_t width, height;
};

struct SigPropJob {
    struct RecodeJob block;
    uint8_t plane, causal;
};

// Two bits for each of 4096 samples, at seven to a byte, and a last byte.
enum { sigprop_room = 1176 };

#ifdef __cplusplus
}
#endif
