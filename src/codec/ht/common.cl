// What HT encoding and decoding share (ITU-T T.814).
// Bit n of a quad's patterns, such as rho, e_k and e_1, belongs to its sample n (7.2):
//
//     0 2
//     1 3

#include "codec/ht/jobs.h"
#include "codec/indices.cl"
#include "device/bytes.cl"

#define TOP_SAMPLES 0x5u
#define BOTTOM_SAMPLES 0xAu
#define RIGHT_SAMPLES 0xCu

#define INDEX2 JOIN(INDEX, 2)
#define INDEX4 JOIN(INDEX, 4)
#define SIGNED4 JOIN(SIGNED, 4)
#define MAGNITUDE4 JOIN(MAGNITUDE, 4)

// The most quads in a row of any block.
#define MAX_QUADS 512

INLINE uint exponent_of(MAGNITUDE value) {
    return INDEX_BITS == 64 ? 64 - clz(value) : bit_length(value);
}

// Bit n of a quad's pattern moves to bit 0 of byte n, so that one word can hold a small number for each sample.
INLINE uint spread_to_bytes(uint pattern) {
    return pattern * 0x00204081 & 0x01010101;
}

INLINE uint sum_of_bytes(uint word) {
    return word * 0x01010101 >> 24;
}

// Kappa (7.3.7): what the row above predicts of a quad's largest exponent.
INLINE uint predicted_exponent(uint rho, uint largest_above) {
    return (rho & (rho - 1)) != 0 ? max(largest_above, 2u) - 1 : 1;
}

// These look at four bytes of a stream, the first in the low bits, and at the word before them.
// They return bit 7 of each byte in which that bit is stuffed.

INLINE uint magsgn_stuffing(uint word, uint before) {
    const uint previous = funnel(before, word, 24);
    return ((previous & 0x7F7F7F7F) + 0x01010101) & previous & 0x80808080;
}

INLINE uint vlc_stuffing(uint word, uint before) {
    const uint previous = funnel(before, word, 24);
    const uint above_8f = ((previous & 0x70707070) + 0x70707070) & previous;
    return ((word & 0x7F7F7F7F) + 0x01010101) & above_8f & 0x80808080;
}

// Takes the bits that `stuffed` marks out of a word.
INLINE uint without_bits(uint word, uint stuffed) {
    while (stuffed != 0) {
        const uint below = (1u << (31 - clz(stuffed))) - 1;
        word = (word & below) | (word >> 1 & ~below);
        stuffed &= below;
    }
    return word;
}
