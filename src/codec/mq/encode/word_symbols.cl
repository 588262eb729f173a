// Puts the symbols of a stripe word into the lists of its three passes, in the order of the scan.

#include "codec/mq/encode/stripe_words.cl"

// The samples of a word that have a symbol in one bit-plane (T.800, D.3.1 to D.3.4).
typedef struct {
    uint propagation, propagation_signs;
    uint refinement;
    uint cleanup, cleanup_signs;  // A column in run-length mode has its symbol at its top sample.
    uint run_ends;                // The first one of such a column.
} CodedSamples;

INLINE TEAM_MEMORY uchar* append_if(TEAM_MEMORY uchar* next, bool is_wanted, uchar symbol) {
    // A CPU would mispredict the branch, and has no other lane whose symbols a needless store could spoil.
    if (LANES == 1 || is_wanted) *next = symbol;
    return is_wanted ? next + 1 : next;
}

INLINE bool has(uint samples, uint sample) {
    return (samples & 1u << sample) != 0;
}

// The row of the sample that ends a run, as two decisions.
INLINE TEAM_MEMORY uchar* append_run_end(TEAM_MEMORY uchar* next, uint column) {
    if (column == 0) return next;
    next[0] = 2 * uniform_context + ((column & 0xC) != 0);
    next[1] = 2 * uniform_context + ((column & 0xA) != 0);
    return next + 2;
}

// A pass without signs or runs gives a constant 0 for them.
INLINE void append_symbols(TEAM_MEMORY uchar* next, uint coded, const BitMatrix* bits, uint signed_samples,
                           const BitMatrix* signs, uint run_ends) {
    if (coded == 0) return;
    UNROLLED for (uint sample = 0; sample < 32; ++sample) {
        next = append_if(next, has(coded, sample), byte_of_sample(bits, sample));
        if (sample % 4 == 0) next = append_run_end(next, run_ends >> sample & 15);
        if (signs != 0) next = append_if(next, has(signed_samples, sample), byte_of_sample(signs, sample));
    }
}

// Gives every symbol the raw context, and leaves its decision.
INLINE void make_raw(BitMatrix* symbols) {
    UNROLLED for (uint i = 0; i < 8; ++i) {
        symbols->words[i] = (symbols->words[i] & 0x01010101) | 2 * raw_context * 0x01010101;
    }
}
