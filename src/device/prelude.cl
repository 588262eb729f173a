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

// States an invariant that holds on any input. Debug builds, the sanitizers and Oclgrind check it.
#if !defined(CHECKS_INVARIANTS)
#define ASSERT(condition) ((void)0)
#elif defined(ON_HOST)
#define ASSERT(condition) ((condition) ? (void)0 : __builtin_trap())
#else
// OpenCL C has no trap. A store to address 0 faults, and Oclgrind reports its line.
#define ASSERT(condition) ((condition) ? (void)0 : (void)(*(volatile __global uint*)0 = 0))
#endif

// All ones for zero.
INLINE uint highest_bit(uint value) {
#ifdef TEAM_PTX
    uint highest;
    __asm__("bfind.u32 %0, %1;" : "=r"(highest) : "r"(value));
    return highest;
#else
    return 31 - clz(value);
#endif
}

INLINE uint bit_length(uint value) {
    return highest_bit(value) + 1;
}

// For a value that is not zero.
INLINE uint leading_zeros(uint value) {
#ifdef TEAM_PTX
    uint zeros;
    __asm__("bfind.shiftamt.u32 %0, %1;" : "=r"(zeros) : "r"(value));
    return zeros;
#elif defined(ON_HOST)
    return __builtin_clz(value);
#else
    return clz(value);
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
