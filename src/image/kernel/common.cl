// What all pictures of a pixel kernel share, and the accessors that its author sees.
//
// Defines: SPECIALISED, if formats are constants and every run is whole; RUN and RUN_ROWS, the pixels that one
// work-item takes; HAS_FOOTPRINT; WINDOWED, if inputs are loaded into registers first; HALO_X, HALO_Y and HALO_Z;
// PIXELS_PER_CALL; CHECK_READS; KEEPS_NANS, if a half's NaN keeps its sign and payload as a value.

#include "image/kernel/access.h"

#define PIXEL_KERNEL INLINE

#if SPECIALISED
#define UNROLLED_IF_SPECIALISED UNROLLED
#else
#define UNROLLED_IF_SPECIALISED UNROLLED_NEVER
#endif

// The host puts this before each of the author's loops that reads. A window stays in registers only at constant places.
#if WINDOWED
#define PW_READING_LOOP UNROLLED
#else
#define PW_READING_LOOP
#endif

// A CPU's image functions are long, and inlining them takes it seconds.
#ifdef TEAM_SOLO
#define PW_IMAGE_FUNCTION static __attribute__((noinline))
#else
#define PW_IMAGE_FUNCTION INLINE
#endif

typedef struct {
    int x, y, z;
    int plane;  // The first of the four planes at hand, in a picture that has more.
    int count;  // How many of the call's pixels exist.
} Position;

typedef struct {
    Position at;
    int lane, row;  // Within the run.
    int halo[3];
    bool strayed;
} PixelCursor;

// What OpenCL's own functions tell a pixel kernel. The host puts these in their place.
typedef struct {
    int id[3], size[3];
} PixelPlace;

INLINE PixelPlace pw_place_of(const PixelCursor* cursor, const struct PixelAccess* access) {
    const PixelPlace place = {{cursor->at.x, cursor->at.y, cursor->at.z},
                              {access->whole[0], access->whole[1], access->whole[2]}};
    return place;
}

#define pw_get_global_id(axis) ((size_t)((axis) < 3 ? pw_place.id[(axis) % 3] : 0))
#define pw_get_global_size(axis) ((size_t)((axis) < 3 ? pw_place.size[(axis) % 3] : 1))
#define pw_get_global_offset(axis) ((size_t)0)

// Unlike clamp, this folds away wherever its arguments are constants.
INLINE int pw_bounded(int value, int least, int most) {
    const int capped = value > most ? most : value;
    return capped < least ? least : capped;
}

#ifdef TEAM_PTX
// Each of the four low nibbles of `choice` picks one of the eight bytes.
INLINE uint pw_permute(uint low, uint high, uint choice) {
    uint result;
    __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(choice));
    return result;
}
#endif

// The coordinate within 0..size-1 that stands for one outside it. A zero border is read as a clamped one, and masked.
INLINE int pw_bordered(int coordinate, int size, int border) {
    if (border == border_clamp || border == border_zero) return pw_bounded(coordinate, 0, size - 1);
    if ((uint)coordinate < (uint)size) return coordinate;
    const int period = border == border_wrap ? size : border == border_mirror ? 2 * size : max(2 * size - 2, 1);
    const int remainder = coordinate % period;
    const int phase = remainder < 0 ? remainder + period : remainder;
    return phase < size ? phase : period - (border == border_mirror) - phase;
}

// Hardware conversions may lose a NaN's sign and payload, so those go by their bits.
INLINE float pw_float_of_half(ushort bits, bool keeps_nans) {
    const float nan = as_float((uint)(bits & 0x8000) << 16 | 0x7F800000 | (bits & 0x3FF) << 13);
    const float value = vload_half(0, (const half*)&bits);
    return keeps_nans && (bits & 0x7FFF) > 0x7C00 ? nan : value;
}

INLINE ushort pw_half_of_float(float value, bool keeps_nans) {
    const uint bits = as_uint(value);
    ushort result;
    vstore_half_rte(value, 0, (half*)&result);
    const ushort nan = (bits >> 16 & 0x8000) | 0x7C00 | max(bits >> 13 & 0x3FF, 1u);
    return keeps_nans && (bits & 0x7FFFFFFF) > 0x7F800000 ? nan : result;
}

// The pixel that holds a coordinate. Pixel i reaches from i to i + 1.
INLINE int pw_pixel_at(float coordinate) {
    return (int)floor(fmin(fmax(coordinate, -0x1p30f), 0x1p30f));
}

// The two pixels around a coordinate. At a pixel's centre both are that pixel, so that no other is read.
typedef struct {
    int first, second;
    float weight;
} PixelPair;

// With the pixels' centres at whole numbers.
INLINE PixelPair pw_pair_around(float place) {
    const float bounded = fmin(fmax(place, -0x1p30f), 0x1p30f), below = floor(bounded);
    const PixelPair pair = {(int)below, (int)below + (bounded > below), bounded - below};
    return pair;
}

INLINE PixelPair pw_pair_at(float coordinate) {
    return pw_pair_around(coordinate - 0.5f);
}

INLINE float4 pw_blend(float4 first, float4 second, float weight) {
    return weight == 0 ? first : fma((float4)weight, second - first, first);
}

// Each picture has its own functions, since neither OpenCL images nor formats can hide behind one type.
#define PW(picture, part) pw_##picture##_##part
#define PW_CALL(picture, function, x, y, z) PW(picture, function)(PASS(picture), x, y, z)
#define PW_Y(picture) picture->cursor->at.y
#define PW_Z(picture) picture->cursor->at.z

#define INPUT(picture) PW(picture, Memory) PW(picture, memory), PW(picture, Picture) * picture
#define OUTPUT(picture) INPUT(picture)
#define PASS(picture) PW(picture, memory), picture

#define width_of(picture) picture->access->whole[0]
#define height_of(picture) picture->access->whole[1]
#define depth_of(picture) picture->access->whole[2]
#define components_of(picture) PW(picture, components)(picture->access)
#define sample_bytes_of(picture) PW(picture, sample_size)(picture->access)
#define maximum_of(picture) PW(picture, largest)(picture->access)

#define read_1d(picture, x) PW_CALL(picture, values, x, PW_Y(picture), PW_Z(picture))
#define read(picture, x, y) PW_CALL(picture, values, x, y, PW_Z(picture))
#define read_3d(picture, x, y, z) PW_CALL(picture, values, x, y, z)
#define read_int(picture, x, y) PW_CALL(picture, ints, x, y, PW_Z(picture))
#define read_int_3d(picture, x, y, z) PW_CALL(picture, ints, x, y, z)
#define read_long(picture, x, y) PW_CALL(picture, longs, x, y, PW_Z(picture))
#define read_long_3d(picture, x, y, z) PW_CALL(picture, longs, x, y, z)
#define read16(picture, x, y) PW_CALL(picture, values16, x, y, PW_Z(picture))
#define read16_int(picture, x, y) PW_CALL(picture, ints16, x, y, PW_Z(picture))
#define read16_words(picture, x, y) PW_CALL(picture, words16, x, y, PW_Z(picture))

#define sample_nearest_1d(picture, x) read_1d(picture, pw_pixel_at(x))
#define sample_nearest(picture, x, y) read(picture, pw_pixel_at(x), pw_pixel_at(y))
#define sample_nearest_3d(picture, x, y, z) read_3d(picture, pw_pixel_at(x), pw_pixel_at(y), pw_pixel_at(z))
#define sample_linear_1d(picture, x) PW_CALL(picture, linear_1d, pw_pair_at(x), PW_Y(picture), PW_Z(picture))
#define sample_linear(picture, x, y) PW_CALL(picture, linear_2d, pw_pair_at(x), pw_pair_at(y), PW_Z(picture))
#define sample_linear_3d(picture, x, y, z) PW_CALL(picture, linear_3d, pw_pair_at(x), pw_pair_at(y), pw_pair_at(z))

#define write(picture, value) PW(picture, set_values)(picture, (float4)(value))
#define write_int(picture, number) PW(picture, set_ints)(picture, (int4)(number))
#define write_long(picture, number) PW(picture, set_longs)(picture, (long4)(number))
#if PIXELS_PER_CALL == 16
#define write16(picture, values) PW(picture, set_16_values)(picture, (float16)(values))
#define write16_int(picture, numbers) PW(picture, set_16_ints)(picture, (int16)(numbers))
#endif
#define make_opaque(picture) (picture->numbers[4 * picture->cursor->lane + 3] = picture->access->opaque)

// The pictures of a fused kernel that lie in registers. They have the size of `model`, and share pw_cursor, whose run
// is the one pixel.
#define PW_BEGIN_LINK(name, model)                                                                              \
    PW(name, Number) PW(name, numbers)[4] = {0};                                                                \
    const struct PixelAccess PW(name, access) = {.opaque = PW(name, opaque),                                    \
                                                 .whole = {width_of(model), height_of(model), depth_of(model)}, \
                                                 .scale = as_float((int)PW(name, scale)),                       \
                                                 .reciprocal = as_float((int)PW(name, reciprocal)),             \
                                                 .value_offset = as_float((int)PW(name, value_offset)),         \
                                                 .rest_of_scale = as_float((int)PW(name, rest_of_scale))};      \
    PW(name, Picture) PW(name, state) = {&PW(name, access), &pw_cursor, PW(name, numbers)};                     \
    PW(name, Picture)* const name = &PW(name, state);                                                           \
    const int PW(name, memory) = 0
// As the numbers would come back from memory.
#define PW_TAKE_LINK(name, result) \
    UNROLLED for (int c = 0; c < 4; ++c) PW(name, numbers)[c] = PW(name, stored)(name->access, PW(result, numbers)[c])
