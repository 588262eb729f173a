// How a kernel reaches the samples of an image of any format. Both C++ and OpenCL C read this file.
#pragma once

#ifdef __cplusplus
#include <cstdint>

namespace pelwave::detail {
#endif

enum { number_is_integer, number_is_normalised, number_is_fixed_point, number_is_half, number_is_float };

// How a conversion gets from one stored number to the other. All but the last are exact.
enum { convert_by_bits, convert_by_clamping, convert_by_ratio, convert_by_value };

struct SampleAccess {
    int64_t offset, pixel_step, row_step, slice_step, component_step;  // In bytes.
    int64_t minimum, maximum;
    uint32_t width, height, depth, components;
    uint32_t sample_bytes, number, blue_first;
    float scale, reciprocal, value_offset;
};

#ifdef __cplusplus
}
#endif
