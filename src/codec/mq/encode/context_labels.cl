// The context labels of T.800, D.3, for all samples of a stripe word at once. They are gathered as the bit-planes of
// symbols: word 0 of the matrix has the decisions, and words 1 to 5 the labels.

#include "codec/mq/encode/stripe_words.cl"

// For samples that have none yet. `context` must be a constant.
INLINE void label(BitMatrix* symbols, uint samples, uint context) {
    UNROLLED for (uint bit = 0; bit < 5; ++bit) symbols->words[1 + bit] |= (context >> bit & 1) != 0 ? samples : 0;
}

// The samples at which at least so many of some neighbours are significant.
typedef struct {
    uint one, two, three;
} AtLeast;

INLINE AtLeast count_of(uint a, uint b, uint c, uint d) {
    const AtLeast count = {a | b | c | d, (a & b) | (c & d) | ((a | b) & (c | d)),
                           (a & b & (c | d)) | (c & d & (a | b))};
    return count;
}

// Table D.1. Context 0 needs no bits.
INLINE void label_significance(BitMatrix* symbols, uint samples, Neighbours seen, uint orientation) {
    enum { band_hl = 1, band_hh = 3 };
    const AtLeast d = count_of(seen.north_west, seen.north_east, seen.south_west, seen.south_east);
    if (orientation == band_hh) {
        const AtLeast hv = count_of(seen.west, seen.east, seen.north, seen.south);
        const uint d0 = samples & ~d.one, d1 = samples & d.one & ~d.two, d2 = samples & d.two & ~d.three;
        label(symbols, samples & d.three, 8);
        label(symbols, d2 & hv.one, 7);
        label(symbols, d2 & ~hv.one, 6);
        label(symbols, d1 & hv.two, 5);
        label(symbols, d1 & hv.one & ~hv.two, 4);
        label(symbols, d1 & ~hv.one, 3);
        label(symbols, d0 & hv.two, 2);
        label(symbols, d0 & hv.one & ~hv.two, 1);
        return;
    }
    // HL is as LL and LH, with H and V exchanged.
    const AtLeast across = count_of(seen.west, seen.east, 0, 0), down = count_of(seen.north, seen.south, 0, 0);
    const AtLeast h = orientation == band_hl ? down : across, v = orientation == band_hl ? across : down;
    const uint h0 = samples & ~h.one, h1 = samples & h.one & ~h.two;
    label(symbols, samples & h.two, 8);
    label(symbols, h1 & v.one, 7);
    label(symbols, h1 & ~v.one & d.one, 6);
    label(symbols, h1 & ~v.one & ~d.one, 5);
    label(symbols, h0 & v.two, 4);
    label(symbols, h0 & v.one & ~v.two, 3);
    label(symbols, h0 & ~v.one & d.two, 2);
    label(symbols, h0 & ~v.one & d.one & ~d.two, 1);
}

// Table D.2: the samples to which two opposite neighbours contribute 1 or -1, and of those the latter.
typedef struct {
    uint any, negative;
} Contribution;

INLINE Contribution contribution_of(uint significant_a, uint negative_a, uint significant_b, uint negative_b) {
    const uint up = (significant_a & ~negative_a) | (significant_b & ~negative_b);
    const uint down = (significant_a & negative_a) | (significant_b & negative_b);
    const Contribution both = {up ^ down, down & ~up};
    return both;
}

// Table D.3. Returns the XORbits.
INLINE uint label_signs(BitMatrix* symbols, Neighbours seen, Neighbours negative) {
    const Contribution h = contribution_of(seen.west, negative.west, seen.east, negative.east);
    const Contribution v = contribution_of(seen.north, negative.north, seen.south, negative.south);
    const uint opposite = h.negative ^ v.negative;
    label(symbols, h.any & v.any & ~opposite, sign_contexts + 4);
    label(symbols, h.any & ~v.any, sign_contexts + 3);
    label(symbols, h.any & v.any & opposite, sign_contexts + 2);
    label(symbols, ~h.any & v.any, sign_contexts + 1);
    label(symbols, ~h.any & ~v.any, sign_contexts);
    return choose(h.any, h.negative, v.negative);
}

// Table D.4. Those that were refined before are among the samples.
INLINE void label_refinement(BitMatrix* symbols, uint samples, uint refined_before, uint with_a_neighbour) {
    label(symbols, refined_before, refinement_contexts + 2);
    label(symbols, samples & ~refined_before & with_a_neighbour, refinement_contexts + 1);
    label(symbols, samples & ~refined_before & ~with_a_neighbour, refinement_contexts);
}
