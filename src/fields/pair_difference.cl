// Differences between two rows of 16 greys, as read16_words gives them. NVIDIA's GPUs take four bytes in one
// instruction, without which 8-bit frames are bound by arithmetic and not by memory.

// Zero in all but the first `count` elements.
INLINE int16 first_of(int16 numbers, int count) {
    return numbers & ((int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) < (int16)count);
}

INLINE int sum_of(int16 numbers) {
    const int8 eight = numbers.lo + numbers.hi;
    const int4 four = eight.lo + eight.hi;
    return four.x + four.y + four.z + four.w;
}

#ifdef TEAM_PTX

INLINE uint byte_differences(uint first, uint second) {
    uint result;
    __asm__("vabsdiff4.u32.u32.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(first), "r"(second), "r"(0));
    return result;
}

INLINE uint plus_byte_differences(uint sum, uint first, uint second) {
    __asm__("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sum) : "r"(first), "r"(second));
    return sum;
}

INLINE int16 bytes_in(uint4 words) {
#define BYTES_OF(word) word & 255, word >> 8 & 255, word >> 16 & 255, word >> 24
    return as_int16((uint16)(BYTES_OF(words.x), BYTES_OF(words.y), BYTES_OF(words.z), BYTES_OF(words.w)));
#undef BYTES_OF
}

#endif

INLINE int16 differences(uint8 a, uint8 b, int sample_bytes) {
    if (sample_bytes == 2) return as_int16(abs(convert_int16(as_ushort16(a)) - convert_int16(as_ushort16(b))));
#ifdef TEAM_PTX
    return bytes_in((uint4)(byte_differences(a.s0, b.s0), byte_differences(a.s1, b.s1), byte_differences(a.s2, b.s2),
                            byte_differences(a.s3, b.s3)));
#else
    return as_int16(abs(convert_int16(as_uchar16(a.lo)) - convert_int16(as_uchar16(b.lo))));
#endif
}

INLINE int sum_of_differences(uint8 a, uint8 b, int sample_bytes) {
#ifdef TEAM_PTX
    if (sample_bytes == 1) {
        const uint low = plus_byte_differences(plus_byte_differences(0, a.s0, b.s0), a.s1, b.s1);
        return plus_byte_differences(plus_byte_differences(low, a.s2, b.s2), a.s3, b.s3);
    }
#endif
    return sum_of(differences(a, b, sample_bytes));
}
