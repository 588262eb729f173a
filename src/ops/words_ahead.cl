// A lane loads the rows of its next turn before it works on this one's. Until then they stay whole words, since taking
// a word apart would wait for its load.

#include "ops/lifting.cl"

// A type for so many values, which fill whole words. Their address must be aligned to their size.
#define WORDS_OF(type, count)                   \
    struct {                                    \
        uint words[(count) * sizeof(type) / 4]; \
    }
#define LOAD_WORDS(target, address) load_words((target).words, sizeof(target), address)

INLINE void load_words(uint* words, uint bytes, __global const void* address) {
    if (bytes == 4) words[0] = *(__global const uint*)address;
    if (bytes == 8) {
        const uint2 two = *(__global const uint2*)address;
        words[0] = two.s0, words[1] = two.s1;
    }
    UNROLLED for (uint i = 0; i < bytes / 16; ++i, words += 4) {
        const uint4 four = ((__global const uint4*)address)[i];
        words[0] = four.s0, words[1] = four.s1, words[2] = four.s2, words[3] = four.s3;
    }
}

// The value's own bits are the lowest.
INLINE ulong bits_of_value(const uint* words, uint bytes, uint index) {
    words += index * bytes / 4;
    if (bytes == 1) return byte_of(words[0], index % 4);
    return bytes == 8 ? upsample(words[1], words[0]) : words[0] >> index * bytes % 4 * 8;
}

#define IS_FLOAT(type) ((type)0.5f != 0)
#define IS_UCHAR(type) ((type)-1 == 255)
#define BITS_IN(type, source, index) bits_of_value((source).words, sizeof(type), index)

// Cast to uchar, a byte would get a slower conversion from NVIDIA's compiler.
#define VALUE_IN(type, source, index)                                      \
    (IS_FLOAT(type)   ? (WORK)as_float((uint)BITS_IN(type, source, index)) \
     : IS_UCHAR(type) ? (WORK)(int)BITS_IN(type, source, index)            \
                      : (WORK)(type)BITS_IN(type, source, index))
