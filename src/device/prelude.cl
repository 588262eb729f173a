// Goes before every program.

// Contraction differs between compilers; with it off and fma written out, every device computes the same floats.
#pragma OPENCL FP_CONTRACT OFF

// Vector calls of min, max and clamp take vectors only, since Oclgrind gets scalar bounds wrong.

// The headers that kernels share with the host spell their types this way.
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define CONVERT(type, value) JOIN(convert_, type)(value)

// Private arrays and structs stay in registers only if calls are inlined and their loops unrolled.
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll")
#define UNROLLED_NEVER _Pragma("unroll 1")

INLINE uint bit_length(uint value) {
#ifdef TEAM_PTX
    uint highest;
    __asm__("bfind.u32 %0, %1;" : "=r"(highest) : "r"(value));
    return highest + 1;
#else
    return 32 - clz(value);
#endif
}

// For a value that is not zero.
INLINE uint lowest_bit(uint value) {
    return 31 - clz(value & -value);
}

// For counts below 32.
INLINE uint low_bits(uint value, uint count) {
    return value & ~(~0u << count);
}

// Starts a later load's trip from memory, on devices where that was measured to help. OpenCL's prefetch does nothing
// there.
INLINE void warm_cache(__global const void* address) {
#ifdef TEAM_PTX
    __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(address));
#elif defined(ON_HOST)
    __builtin_prefetch((const void*)(size_t)address);
#endif
}

// The 32 bits that start at bit `shift` % 32 of `low` and go on in `high`.
INLINE uint funnel(uint low, uint high, uint shift) {
#ifdef TEAM_PTX
    uint result;
    __asm__("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(shift));
    return result;
#else
    return (uint)(upsample(high, low) >> (shift & 31));
#endif
}

// `high` shifted up by `shift` % 32, with the top of `low` coming in.
INLINE uint funnel_up(uint low, uint high, uint shift) {
#ifdef TEAM_PTX
    uint result;
    __asm__("shf.l.wrap.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(shift));
    return result;
#else
    return (uint)(upsample(high, low) << (shift & 31) >> 32);
#endif
}
