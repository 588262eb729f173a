// Between the two halves of decoding a cleanup pass, a quad is a record of 16 bits, and rows are whole groups of eight.
//
//     15      8 7                              4 3     0
//     |   u    | e_1 where e_k is set, else rho |  e_k  |

#include "codec/ht/common.cl"

#define RECORD_U_SHIFT 8
#define MOST_SCUP 4079

INLINE uint record_groups(const struct HtDecodeJob* job) {
    return (job->width + 15) / 16;
}

// The length of the MagSgn stream (T.814, 7.1.1). Negative for a block without bytes, or whose Scup is not valid.
INLINE int read_pcup(__global const uchar* segment, struct HtCleanup cleanup) {
    if (cleanup.length == 0) return -1;
    const uint scup = (uint)segment[cleanup.length - 1] << 4 | (segment[cleanup.length - 2] & 15);
    return scup < 2 || scup > MOST_SCUP ? -1 : (int)(cleanup.length - scup);
}

INLINE void report_fault(__global uint* fault, uint job) {
    atomic_max(fault, job + 1);
}

// A byte for each sample.
typedef struct {
    uint significant;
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
    shape.significant = spread_to_bytes(rho);
    shape.lengths = min(bound, (uint)cleanup.exponent_limit) * shape.significant - spread_to_bytes(e_k);
    shape.top_bits = spread_to_bytes(e_k & other);
    return shape;
}

INLINE uint outside_pattern(const struct HtDecodeJob* job, uint x, uint y) {
    return (x + 1 < job->width ? 0 : RIGHT_SAMPLES) | (y + 1 < job->height ? 0 : BOTTOM_SAMPLES);
}

// A sample's MagSgn value, from a string that starts with its bits. It is 0 for an insignificant sample.
// Here and below, products take the place of choices, since a GPU's logic units are busier than its multipliers.
INLINE uint value_of(QuadShape shape, uint sample, uint bits) {
    const uint beyond = funnel_up(0, ~0u, shape.lengths >> (8 * sample));
    return (bits & ~beyond) - byte_of(shape.top_bits, sample) * beyond;
}

// The middle of the interval that a value stands for: in half steps, or in whole ones and rounded down.
INLINE int index_of(QuadShape shape, uint sample, uint value, uint plane, uint half_steps) {
    const uint magnitude = ((value | 1) + 2) << plane >> (1 - half_steps);
    return magnitude * (byte_of(shape.significant, sample) - 2 * (value & 1));
}

INLINE int4 indices_of(QuadShape shape, uint4 values, uint plane, uint half_steps) {
    return (int4)(index_of(shape, 0, values.s0, plane, half_steps), index_of(shape, 1, values.s1, plane, half_steps),
                  index_of(shape, 2, values.s2, plane, half_steps), index_of(shape, 3, values.s3, plane, half_steps));
}

// Stores as much of a quad as lies in the block. Its upper row does.
INLINE void store_quad(__global INDEX* upper, const struct HtDecodeJob* job, uint x, uint y, int4 quad) {
    __global INDEX* lower = upper + job->row_step;
    const bool has_right = x + 1 < job->width, has_lower = y + 1 < job->height;
    const bool is_aligned = ((job->indices | job->row_step) & 1) == 0;
    if (has_right & has_lower & is_aligned) {
        *(__global INDEX2*)upper = CONVERT(INDEX2, quad.even);
        *(__global INDEX2*)lower = CONVERT(INDEX2, quad.odd);
    } else if (x < job->width) {
        upper[0] = quad.s0;
        if (has_right) upper[1] = quad.s2;
        if (has_lower) lower[0] = quad.s1;
        if (has_lower && has_right) lower[1] = quad.s3;
    }
}
