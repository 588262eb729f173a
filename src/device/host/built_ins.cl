// The part of OpenCL C's library that our kernels use, for the host device, which has no driver to supply it.

#include <opencl-c-base.h>

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define BUILT_IN static inline __attribute__((overloadable, always_inline))

// A work-group is one work-item. The build gives each kernel that item as its first parameter.
struct WorkItem {
    size_t id[3], count[3];
};
#define get_global_id(axis) pw_item.id[axis]
#define get_group_id(axis) pw_item.id[axis]
#define get_global_size(axis) pw_item.count[axis]
#define get_num_groups(axis) pw_item.count[axis]
#define get_global_offset(axis) ((size_t)0)
#define get_local_id(axis) ((size_t)0)
#define get_local_size(axis) ((size_t)1)
#define reqd_work_group_size(x, y, z)
#define barrier(fences)
#define __local __private
// All memory is the same here.
#define AS_GLOBAL(type, address) ((__global type*)(size_t)(address))

#define EACH_VECTOR_WIDTH(APPLY, ...) \
    APPLY(2, __VA_ARGS__) APPLY(3, __VA_ARGS__) APPLY(4, __VA_ARGS__) APPLY(8, __VA_ARGS__) APPLY(16, __VA_ARGS__)
#define EACH_WIDTH(APPLY, ...) APPLY(, __VA_ARGS__) EACH_VECTOR_WIDTH(APPLY, __VA_ARGS__)
// With its unsigned and its signed twin.
#define EACH_INTEGER(WIDTHS, APPLY)      \
    WIDTHS(APPLY, char, uchar, char)     \
    WIDTHS(APPLY, uchar, uchar, char)    \
    WIDTHS(APPLY, short, ushort, short)  \
    WIDTHS(APPLY, ushort, ushort, short) \
    WIDTHS(APPLY, int, uint, int)        \
    WIDTHS(APPLY, uint, uint, int)       \
    WIDTHS(APPLY, long, ulong, long)     \
    WIDTHS(APPLY, ulong, ulong, long)
#define EACH_TYPE(WIDTHS, APPLY) EACH_INTEGER(WIDTHS, APPLY) WIDTHS(APPLY, float, uint, int)
#define SCALAR(APPLY, ...) APPLY(, __VA_ARGS__)

// Conversions.

#define FROM_EACH_TYPE(APPLY, n, to) \
    APPLY(n, to, char)               \
    APPLY(n, to, uchar)              \
    APPLY(n, to, short)              \
    APPLY(n, to, ushort)             \
    APPLY(n, to, int) APPLY(n, to, uint) APPLY(n, to, long) APPLY(n, to, ulong) APPLY(n, to, float) APPLY(n, to, double)
#define SCALAR_CONVERSION(n, to, from) \
    BUILT_IN to convert_##to(from x) { \
        return (to)x;                  \
    }
#define VECTOR_CONVERSION(n, to, from)            \
    BUILT_IN to##n convert_##to##n(from##n x) {   \
        return __builtin_convertvector(x, to##n); \
    }
#define SCALAR_CONVERSIONS(n, to, ...) FROM_EACH_TYPE(SCALAR_CONVERSION, n, to)
#define VECTOR_CONVERSIONS(n, to, ...) FROM_EACH_TYPE(VECTOR_CONVERSION, n, to)
EACH_TYPE(SCALAR, SCALAR_CONVERSIONS)
EACH_TYPE(EACH_VECTOR_WIDTH, VECTOR_CONVERSIONS)
SCALAR_CONVERSIONS(, double, )
EACH_VECTOR_WIDTH(VECTOR_CONVERSIONS, double, )

// Integers. A comparison of vectors gives masks, which `?:` takes element by element.

#define INTEGER_FUNCTIONS(n, type, unsigned_type, signed_type)       \
    BUILT_IN type##n min(type##n a, type##n b) {                     \
        return a < b ? a : b;                                        \
    }                                                                \
    BUILT_IN type##n max(type##n a, type##n b) {                     \
        return a > b ? a : b;                                        \
    }                                                                \
    BUILT_IN type##n clamp(type##n x, type##n least, type##n most) { \
        return min(max(x, least), most);                             \
    }                                                                \
    BUILT_IN unsigned_type##n abs(type##n x) {                       \
        const unsigned_type##n bits = convert_##unsigned_type##n(x); \
        return x < (type##n)0 ? (unsigned_type##n) - bits : bits;    \
    }
EACH_INTEGER(EACH_WIDTH, INTEGER_FUNCTIONS)

BUILT_IN uint clz(uint x) {
    return x == 0 ? 32 : __builtin_clz(x);
}
BUILT_IN ulong clz(ulong x) {
    return x == 0 ? 64 : __builtin_clzl(x);
}
BUILT_IN uint popcount(uint x) {
    return __builtin_popcount(x);
}
BUILT_IN ulong upsample(uint high, uint low) {
    return (ulong)high << 32 | low;
}
BUILT_IN long mul_hi(long a, long b) {
    return (__int128)a * b >> 64;
}
BUILT_IN uint sub_sat(uint a, uint b) {
    return a > b ? a - b : 0;
}

BUILT_IN long add_sat(long a, long b) {
    long sum;
    return __builtin_add_overflow(a, b, &sum) ? (a < 0 ? LONG_MIN : LONG_MAX) : sum;
}

BUILT_IN long sub_sat(long a, long b) {
    long difference;
    return __builtin_sub_overflow(a, b, &difference) ? (a < 0 ? LONG_MIN : LONG_MAX) : difference;
}

#define VECTOR_CLZ(n, type)                                             \
    BUILT_IN type##n clz(type##n x) {                                   \
        _Pragma("unroll") for (int i = 0; i < n; ++i) x[i] = clz(x[i]); \
        return x;                                                       \
    }
VECTOR_CLZ(8, uint)
VECTOR_CLZ(8, ulong)

// Vectors.

#define VECTOR_ACCESS(n, type, space)                                                                                 \
    BUILT_IN type##n vload##n(size_t index, const space type* address) {                                              \
        return ((const space struct __attribute__((packed, may_alias)) { type##n all; }*)(address + index * n))->all; \
    }                                                                                                                 \
    BUILT_IN void vstore##n(type##n values, size_t index, space type* address) {                                      \
        ((space struct __attribute__((packed, may_alias)) { type##n all; }*)(address + index * n))->all = values;     \
    }
#define VECTOR_FUNCTIONS(n, type, unsigned_type, signed_type)            \
    VECTOR_ACCESS(n, type, __global)                                     \
    VECTOR_ACCESS(n, type, __private)                                    \
    BUILT_IN type##n select(type##n a, type##n b, signed_type##n mask) { \
        return mask ? b : a;                                             \
    }
#define USUAL_WIDTHS(APPLY, ...) APPLY(4, __VA_ARGS__) APPLY(8, __VA_ARGS__) APPLY(16, __VA_ARGS__)
EACH_TYPE(USUAL_WIDTHS, VECTOR_FUNCTIONS)

#define ANY(n, type)                            \
    BUILT_IN int any(type##n masks) {           \
        return __builtin_reduce_min(masks) < 0; \
    }
USUAL_WIDTHS(ANY, int)
USUAL_WIDTHS(ANY, long)

// Floats.

#if defined(__FMA__) || defined(__aarch64__)
#pragma OPENCL FP_CONTRACT ON
#define FUSED_MULTIPLY_ADD(n, ...)                              \
    BUILT_IN float##n fma(float##n a, float##n b, float##n c) { \
        return a * b + c;                                       \
    }
#else
// A double holds the product exactly. The sum is rounded to odd, so that rounding it again gives the nearest float.
#pragma OPENCL FP_CONTRACT OFF
#define FUSED_MULTIPLY_ADD(n, ...)                                                                            \
    BUILT_IN float##n fma(float##n a, float##n b, float##n c) {                                               \
        const double##n product = convert_double##n(a) * convert_double##n(b), addend = convert_double##n(c); \
        const double##n sum = product + addend, taken = sum - product;                                        \
        const double##n lost = (product - (sum - taken)) + (addend - taken);                                  \
        const long##n bits = as_long##n(sum), towards_zero = bits + ((bits ^ as_long##n(lost)) >> 63);        \
        return convert_float##n(lost < 0 || lost > 0 ? as_double##n(towards_zero | 1) : sum);                 \
    }
#endif
EACH_WIDTH(FUSED_MULTIPLY_ADD, )
#pragma OPENCL FP_CONTRACT OFF

#define FLOAT_FUNCTIONS(n, ...)                                          \
    BUILT_IN float##n fabs(float##n x) {                                 \
        return __builtin_elementwise_abs(x);                             \
    }                                                                    \
    BUILT_IN float##n floor(float##n x) {                                \
        return __builtin_elementwise_floor(x);                           \
    }                                                                    \
    BUILT_IN float##n rint(float##n x) {                                 \
        return __builtin_elementwise_roundeven(x);                       \
    }                                                                    \
    BUILT_IN float##n fmin(float##n a, float##n b) {                     \
        return __builtin_elementwise_min(a, b);                          \
    }                                                                    \
    BUILT_IN float##n fmax(float##n a, float##n b) {                     \
        return __builtin_elementwise_max(a, b);                          \
    }                                                                    \
    BUILT_IN float##n clamp(float##n x, float##n least, float##n most) { \
        return fmin(fmax(x, least), most);                               \
    }                                                                    \
    BUILT_IN int##n isnan(float##n x) {                                  \
        return x != x;                                                   \
    }                                                                    \
    BUILT_IN int##n isinf(float##n x) {                                  \
        return fabs(x) == INFINITY;                                      \
    }                                                                    \
    BUILT_IN int##n isfinite(float##n x) {                               \
        return fabs(x) < INFINITY;                                       \
    }
EACH_WIDTH(FLOAT_FUNCTIONS, )

#define ROUNDING_CONVERSIONS(n, ...)                                                         \
    BUILT_IN uint##n convert_uint##n##_rte(float##n x) {                                     \
        return convert_uint##n(rint(x));                                                     \
    }                                                                                        \
    BUILT_IN int##n convert_int##n##_sat_rte(float##n x) {                                   \
        const int##n within = convert_int##n(rint(fmin(fmax(x, -0x1p31f), 0x1.fffffep30f))); \
        return isnan(x) ? 0 : x >= 0x1p31f ? INT_MAX : within;                               \
    }
USUAL_WIDTHS(ROUNDING_CONVERSIONS, )

BUILT_IN long4 convert_long4_sat(float4 x) {
    const long4 within = convert_long4(fmin(fmax(x, -0x1p63f), 0x1.fffffep62f));
    return convert_long4(isnan(x)) ? 0 : convert_long4(x >= 0x1p63f) ? LONG_MAX : within;
}

BUILT_IN float sinpi(float x) {
    return x == floor(x) ? 0 : (float)__builtin_sin(0x1.921fb54442d18p1 * x);
}

BUILT_IN float vload_half(size_t index, const half* address) {
    const uint bits = ((const ushort*)address)[index], moved = (bits & 0x7FFF) << 13;
    const float magnitude = (bits & 0x7C00) == 0x7C00 ? as_float(moved | 0x7F800000) : as_float(moved) * 0x1p112f;
    return as_float(as_uint(magnitude) | (bits & 0x8000) << 16);
}

BUILT_IN void vstore_half_rte(float value, size_t index, half* address) {
    const uint bits = as_uint(fabs(value));
    const uint normal = (bits - ((127 - 15) << 23) + 0xFFF + (bits >> 13 & 1)) >> 13;
    const uint finite = fabs(value) < 0x1p-14f ? (uint)rint(fabs(value) * 0x1p24f) : min(normal, 0x7C00u);
    ((ushort*)address)[index] = (as_uint(value) >> 16 & 0x8000) | (isnan(value) ? 0x7E00 : finite);
}

// Atomics. Local memory is a work-item's own.

BUILT_IN uint atomic_add(__global uint* word, uint value) {
    return __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
}
BUILT_IN void atomic_or(__global uint* word, uint value) {
    __atomic_fetch_or(word, value, __ATOMIC_RELAXED);
}
BUILT_IN void atomic_max(__global uint* word, uint value) {
    __atomic_fetch_max(word, value, __ATOMIC_RELAXED);
}
BUILT_IN void atomic_add(__local uint* word, uint value) {
    *word += value;
}
BUILT_IN uint atomic_inc(__local uint* word) {
    return (*word)++;
}
BUILT_IN void atomic_max(__local uint* word, uint value) {
    *word = max(*word, value);
}
