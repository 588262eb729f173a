// Bytes of a word, the first in its low bits.

// NVIDIA's compiler would shift and then mask.
INLINE uint byte_of(uint word, uint index) {
#ifdef TEAM_PTX
    __asm__("prmt.b32 %0, %0, 0, %1;" : "+r"(word) : "r"(0x4440 + index));
    return word;
#else
    return word >> (8 * index) & 0xFF;
#endif
}

// The low byte of each, and above them any bits.
INLINE uint low_bytes(uint first, uint second) {
#ifdef TEAM_PTX
    __asm__("prmt.b32 %0, %0, %1, 0x40;" : "+r"(first) : "r"(second));
    return first;
#else
    return (first & 0xFF) | second << 8;
#endif
}

INLINE uint low_halves(uint first, uint second) {
#ifdef TEAM_PTX
    __asm__("prmt.b32 %0, %0, %1, 0x5410;" : "+r"(first) : "r"(second));
    return first;
#else
    return (first & 0xFFFF) | second << 16;
#endif
}
