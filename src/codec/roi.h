// Both C++ and OpenCL C read this file.
#pragma once

#ifdef __cplusplus
#include <cstdint>

namespace pelwave::detail {
#endif

struct RoiJob {
    int64_t indices;
    int32_t row_step;
    uint16_t width, height;
    uint8_t shift, half_steps;
};

#ifdef __cplusplus
}
#endif
