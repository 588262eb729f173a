// How a team's lane turns a quad's record and MagSgn bits into indices, a row of two samples at once.
// Products take the place of choices here, since a GPU's logic units are busier than its multipliers.

#include "codec/ht/records.cl"

typedef struct {
    uint bound;  // U.
    // These have a byte for each sample.
    uint significant, e_k;
    uint lengths;   // m_n, its bits in MagSgn.
    uint top_bits;  // A one that follows them.
} QuadShape;

// 7.3.7 and 7.3.8. `largest_above` is the largest exponent of the four samples above. `outside` marks the samples
// beyond the block.
INLINE QuadShape shape_of(uint record, uint largest_above, uint outside, struct HtCleanup cleanup, bool* corrupt) {
    const uint e_k = record & 15, other = record >> 4 & 15, rho = e_k | other;
    const uint bound = predicted_exponent(rho, largest_above) + (record >> RECORD_U_SHIFT);
    *corrupt |= bound > cleanup.exponent_limit || (rho & outside) != 0;

    QuadShape shape;
    shape.bound = min(bound, (uint)cleanup.exponent_limit);
    shape.significant = spread_to_bytes(rho);
    shape.e_k = spread_to_bytes(e_k);
    shape.lengths = shape.bound * shape.significant - shape.e_k;
    shape.top_bits = spread_to_bytes(e_k & other);
    return shape;
}

INLINE uint outside_pattern(const struct HtDecodeJob* job, uint x, uint y) {
    return (x + 1 < job->width ? 0 : RIGHT_SAMPLES) | (y + 1 < job->height ? 0 : BOTTOM_SAMPLES);
}

// A number for each sample of a quad's row. Those of 16 bits share a word, the left one in its low half.
#if INDEX_BITS == 16
#define ROW uint
#define EACH_OF_ROW 0x00010001u
#define ALL_BITS 0xFFFFu

INLINE ROW row_of(uint bytes, uint row) {
    return bytes >> 8 * row & EACH_OF_ROW;
}
#else
#define ROW uint2
#define EACH_OF_ROW 1u
#define ALL_BITS 0xFFFFFFFFu

INLINE ROW row_of(uint bytes, uint row) {
    return (uint2)(byte_of(bytes, row), byte_of(bytes, 2 + row));
}
#endif

typedef struct {
    ROW upper, lower;
} QuadRows;

// The MagSgn values, from strings that start with the samples' bits. They are 0 for insignificant samples.
INLINE ROW values_of_row(QuadShape shape, uint row, ROW bits) {
    const uint top_bit = 1u << (shape.bound - 1);
    const ROW masks = row_of(shape.significant, row) * (2 * top_bit - 1) - row_of(shape.e_k, row) * top_bit;
    return (bits & masks) + row_of(shape.top_bits, row) * top_bit;
}

// An index is the middle of the interval that a value stands for: in half steps, or in whole ones and rounded down.
typedef struct {
    uint of_one, per_magnitude;
} IndexScale;

INLINE IndexScale index_scale(uint plane, uint half_steps) {
    const IndexScale scale = {3u << (plane + half_steps) >> 1, 1u << (plane + half_steps)};
    return scale;
}

INLINE ROW indices_of_row(QuadShape shape, uint row, ROW values, IndexScale scale) {
    const ROW signs = values & EACH_OF_ROW;
    const ROW magnitudes =
        ((values - signs) >> 1) * scale.per_magnitude + row_of(shape.significant, row) * scale.of_one;
    return (magnitudes ^ signs * ALL_BITS) + signs;
}

// Stores as much of a quad as lies in the block. Its upper row does.
INLINE void store_quad(__global INDEX* upper, const struct HtDecodeJob* job, uint x, uint y, QuadRows quad) {
    __global INDEX* lower = upper + job->row_step;
    const bool has_right = x + 1 < job->width, has_lower = y + 1 < job->height;
    const bool is_aligned = ((job->indices | job->row_step) & 1) == 0;
    if (has_right & has_lower & is_aligned) {
        *(__global ROW*)upper = quad.upper;
        *(__global ROW*)lower = quad.lower;
    } else if (x < job->width) {
        const INDEX2 top = JOIN(as_, INDEX2)(quad.upper), bottom = JOIN(as_, INDEX2)(quad.lower);
        upper[0] = top.s0;
        if (has_right) upper[1] = top.s1;
        if (has_lower) lower[0] = bottom.s0;
        if (has_lower && has_right) lower[1] = bottom.s1;
    }
}
