// What the host tells a pixel kernel. Both C++ and OpenCL C read this file.
#pragma once

#ifdef __cplusplus
#include <cstdint>

namespace pelwave::detail {
#endif

enum { number_is_integer, number_is_normalised, number_is_fixed_point, number_is_half, number_is_float };
enum { texel_is_unsigned, texel_is_signed, texel_is_unorm, texel_is_snorm, texel_is_float };
enum { border_clamp, border_zero, border_mirror, border_wrap, border_reflect };

// A sum keeps a limb for every 16 exponents of a float, one for whole numbers, and three that count what is not finite.
// A limb is added up in parts, so that a work-group's total of each fits 32 bits.
enum { whole_limb = 16, plus_infinity_limb, minus_infinity_limb, nan_limb, sum_limbs };
enum { limb_parts = 3, limb_part_bits = 21, sum_counters = 4 * sum_limbs * limb_parts, range_counters = 8 };

// Local memory that only the code for a stray read touches. A kernel that has less has been proved to have none.
enum { stray_mark_bytes = 256 };

// How a kernel reaches a window of a picture.
struct PixelAccess {
    int64_t offset, row_step, slice_step, plane_step;  // In a buffer, in bytes.
    int64_t minimum, maximum, opaque;                  // Stored numbers.
    int32_t corner[3], row_direction;                  // In an OpenCL image, in pixels.
    int32_t origin[3], size[3], whole[3];              // The window's place and size, and the picture's size.
    int32_t sample_bytes, channels, planes, number, is_signed, blue_first;
    int32_t texel, swizzled;  // Swizzled: the hardware swaps the first and third channels.
    int32_t border;
    float scale, reciprocal, value_offset;
    float rest_of_scale;  // What rounding took from it. Rusticl counts no padding at the end of an argument.
};

// The pixels that one launch works on.
struct PixelJob {
    int32_t begin[3], end[3];
    int32_t halo[3];
    int32_t plane;
};

#ifdef __cplusplus
}
#endif
