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
