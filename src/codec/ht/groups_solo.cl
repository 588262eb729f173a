// Solo kernels take a group of eight neighbouring quads at once, one in each element of a vector.

#include "codec/ht/common.cl"
#include "device/loose_access.cl"

#define INDEX16 JOIN(INDEX, 16)
#define SIGNED8 JOIN(SIGNED, 8)
#define SIGNED16 JOIN(SIGNED, 16)
#define MAGNITUDE8 JOIN(MAGNITUDE, 8)
#define QUAD_NUMBERS ((uint8)(0, 1, 2, 3, 4, 5, 6, 7))
#define EACH_SAMPLE(n) UNROLLED for (uint n = 0; n < 4; ++n)

// Up to this exponent bound a quad's MagSgn bits, and the seven before them, fit a 64-bit word.
#define NARROW_BOUND 14

INLINE uint8 exponents_of(MAGNITUDE8 values) {
#if INDEX_BITS == 16
    // Few CPUs count the zeros of a vector, but all convert it to floats, which is exact here.
    return as_uint8(convert_float8(as_int8(2 * values + 1))) / (1 << 23) - 127;
#else
    return 8 * (uint)sizeof(MAGNITUDE) - convert_uint8(clz(values));
#endif
}

INLINE uint union_of(uint8 values) {
    const uint4 four = values.lo | values.hi;
    const uint2 two = four.lo | four.hi;
    return two.lo | two.hi;
}

// 1 where the condition is true.
INLINE uint8 ones_where(int8 condition) {
    return as_uint8(condition) >> 31;
}

INLINE MAGNITUDE8 low_bits_of_each(MAGNITUDE8 values, uint8 counts) {
    return values & ~(~(MAGNITUDE8)0 << CONVERT(MAGNITUDE8, counts));
}

INLINE uint8 predicted_exponents(uint8 rho, uint8 largest_above) {
    return (rho & (rho - 1)) != 0 && largest_above > 2 ? largest_above - 1 : (uint8)1;
}

// For each border between quads, the larger exponent of the two samples beside it in the row above.
typedef struct {
    uchar exponents[MAX_QUADS + 1];
} Borders;

INLINE void clear_borders(Borders* borders, uint width) {
    for (uint i = 0; i <= (width + 15) / 16 * 8; ++i) borders->exponents[i] = 0;
}

INLINE uint8 borders_from(const Borders* borders, uint quad) {
    return convert_uint8(UNALIGNED(const __private, uchar8, borders->exponents + quad));
}

// Notes a group's bottom samples for the next row. `before` is the one left of them.
INLINE void set_borders(Borders* borders, uint quad, MAGNITUDE before, MAGNITUDE8 left, MAGNITUDE8 right) {
    const uint8 exponents = exponents_of(left | (MAGNITUDE8)(before, right.s012, right.s3456));
    UNALIGNED(__private, uchar8, borders->exponents + quad) = convert_uchar8(exponents);
}

// Whether a byte of the word has all the bits that each byte of `pattern` has.
INLINE bool has_byte_with(ulong word, ulong pattern) {
    const ulong missing = ~word & pattern;
    return ((missing - 0x0101010101010101) & ~missing & 0x8080808080808080) != 0;
}
