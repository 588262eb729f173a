// What a pair of quads puts into the three streams of the cleanup pass (T.814, 7.3 and annex F). It follows from the
// samples around it alone.

#include "codec/ht/common.cl"

typedef struct {
    MAGNITUDE4 odd;    // 2 * magnitude - 1, whose bit length is the exponent; 0 for an insignificant sample.
    MAGNITUDE4 value;  // 2 * (magnitude - 1) + sign.
    uint rho;
} Quad;

typedef struct {
    uint entry;  // From the table of codewords.
    uint u;
    uint lengths;  // A byte for each sample: its MagSgn bits.
    bool asks_mel;
} QuadCode;

typedef struct {
    uint value, length;
} Bits;

INLINE Bits join_bits(Bits first, Bits second) {
    const Bits both = {first.value | second.value << first.length, first.length + second.length};
    return both;
}

// NVIDIA's compiler would make a comparison and a choice of it.
INLINE uint at_most_one(uint value) {
#ifdef TEAM_PTX
    __asm__("min.u32 %0, %0, 1;" : "+r"(value));
    return value;
#else
    return min(value, 1u);
#endif
}

INLINE uint pattern_of(MAGNITUDE4 ones) {
    return (uint)(ones.s0 + 2 * ones.s1 + 4 * ones.s2 + 8 * ones.s3);
}

INLINE Quad make_quad(SIGNED4 indices, uint dropped_planes) {
    const MAGNITUDE4 magnitude = abs(indices) >> dropped_planes;
    const MAGNITUDE4 significant = (MAGNITUDE4)(at_most_one(magnitude.s0), at_most_one(magnitude.s1),
                                                at_most_one(magnitude.s2), at_most_one(magnitude.s3));
    Quad quad;
    quad.odd = 2 * magnitude - significant;
    quad.value = 2 * magnitude - 2 + (JOIN(as_, MAGNITUDE4)(indices) >> (8 * sizeof(SIGNED) - 1));
    quad.rho = pattern_of(significant);
    return quad;
}

INLINE MAGNITUDE all_bits(Quad quad) {
    return quad.odd.s0 | quad.odd.s1 | quad.odd.s2 | quad.odd.s3;
}

INLINE bool overflows(MAGNITUDE bits, const struct HtEncodeJob* job) {
    return exponent_of(bits) > job->planes - job->dropped_planes + 1u;
}

// `north_west` and `north_east` are the largest exponents of the two samples above on each side.
// A quad that does not exist has no samples, and so gets no MagSgn bits and a u of 0.
INLINE QuadCode code_quad(__global const struct HtEncodeTables* tables, Quad quad, bool exists, bool first_row,
                          uint left_rho, uint north_west, uint north_east) {
    const uint in_first_row = left_rho >> 1 | (left_rho & 1);
    const uint in_later_row = at_most_one(north_west) + 2 * at_most_one(left_rho >> 2) + 4 * at_most_one(north_east);
    const uint context = first_row ? in_first_row : in_later_row;
    const uint kappa = predicted_exponent(quad.rho, max(north_west, north_east));
    const uint bound = max(kappa, exponent_of(all_bits(quad)));  // U.
    // None if U is kappa.
    const uint at_bound = pattern_of(quad.odd >> max(bound - 1, kappa));

    QuadCode code;
    code.entry = exists ? tables->codewords[first_row][256 * context + 16 * quad.rho + at_bound] : 0;
    code.u = bound - kappa;
    code.lengths = bound * spread_to_bytes(quad.rho) - (code.entry & encoded_e_k_bits);
    code.asks_mel = exists && context == 0;
    return code;
}

INLINE Bits codeword_of(QuadCode code) {
    const Bits bits = {code.entry >> encoded_codeword_shift, code.entry >> encoded_length_shift & encoded_length_mask};
    return bits;
}

INLINE Bits u_codes_of(__global const struct HtEncodeTables* tables, QuadCode a, QuadCode b, bool first_row) {
    const uint entry = tables->u_codes[first_row][a.u][b.u];
    const Bits bits = {entry & u_codes_bits, entry >> u_codes_length_shift};
    return bits;
}

// Up to three MEL symbols, the first in bit 0.
INLINE Bits mel_symbols_of(Quad a, QuadCode code_a, Quad b, QuadCode code_b, bool first_row) {
    const uint smaller_u = first_row ? min(code_a.u, code_b.u) : 0;
    const Bits first = {code_a.asks_mel && a.rho != 0, code_a.asks_mel};
    const Bits second = {code_b.asks_mel && b.rho != 0, code_b.asks_mel};
    const Bits third = {smaller_u > 2, smaller_u > 0};
    return join_bits(join_bits(first, second), third);
}
