// What lowering some of a quad's exponents by one does to its own bits, and to those of the quads whose context it is.
// The tables know only small exponents. Larger ones are brought into their range, which costs each sample the same.

#include "codec/ht/common.cl"

#define EACH_BYTE 0x01010101u

// Costs are in these parts of a bit, which leave their low four bits to a pattern of samples. The neighbours may yet be
// chosen otherwise, so their bits count a little less.
#define PER_OWN_BIT (20 * 16)
#define PER_OTHER_BIT (17 * 16)

// From here on, `exponents` has a byte for each sample. These are 1 for the samples that are significant.
INLINE uint significant_bytes(uint exponents) {
    return (exponents + 0x7F * EACH_BYTE) >> 7 & EACH_BYTE;
}

INLINE uint largest_exponent(uint exponents) {
    return max(max(byte_of(exponents, 0), byte_of(exponents, 1)), max(byte_of(exponents, 2), exponents >> 24));
}

INLINE uint excess_of(uint bound) {
    return max(bound, (uint)most_small_exponent) - most_small_exponent;
}

// Each is less by `excess`, but stays significant.
INLINE uint small_exponents(uint exponents, uint excess) {
    if (excess == 0) return exponents;
    const uint above_one = (exponents | 0x80 * EACH_BYTE) - (excess + 1) * EACH_BYTE,
               signs = above_one & 0x80 * EACH_BYTE;
    return (above_one & (signs - (signs >> 7))) + significant_bytes(exponents);
}

// Two bits for each sample.
INLINE uint table_key(uint small) {
    return small * 0x01041040 >> 24;
}

// A quad as its neighbours see it.
//
//     31            24 23            16 15     8 7         0
//     | sample 3's E  | sample 1's E   | excess | table key |
#define RIGHT_OF_KEY 0xF0u

INLINE uint as_neighbour(uint exponents) {
    const uint excess = excess_of(largest_exponent(exponents));
    return (exponents & 0xFF000000) | byte_of(exponents, 1) << 16 | excess << 8 |
           table_key(small_exponents(exponents, excess));
}

INLINE uint bottom_left(uint neighbour) {
    return byte_of(neighbour, 2);
}

INLINE uint bottom_right(uint neighbour) {
    return neighbour >> 24;
}

// The largest exponent beside the border between two quads, in their bottom row.
INLINE uint border_between(uint left, uint right) {
    return max(bottom_right(left), bottom_left(right));
}

// The rows around a quad, each from the quad's own column. They have zeros beyond the block.
typedef struct {
    __local const uint *above, *own, *below;
} Neighbours;

// 7.3.5.
INLINE uint context_of(uint left, uint north_west, uint north_east) {
    return min(north_west, 1u) + 2 * min(left & RIGHT_OF_KEY, 1u) + 4 * min(north_east, 1u);
}

INLINE int cost_of_neighbour(__global const struct HtQuadBits* tables, uint quad, uint left, uint north_west,
                             uint north_east) {
    const int excess = byte_of(quad, 1);
    const uint kappa_row = clamp((int)max(north_west, north_east) - 2 - excess, 0, most_tabled_kappa - 1);
    return PER_OTHER_BIT *
           ((__global const uchar*)
                tables->plain)[(8 * kappa_row + context_of(left, north_west, north_east)) * 256 + (quad & 0xFF)];
}

// The three quads below, by which of the bottom samples are lowered: none, the left, the right, or both.
// `lowest` has the exponents with all lowered that can be.
INLINE int4 costs_below(__global const struct HtQuadBits* tables, Neighbours near, uint exponents, uint lowest) {
    const uint2 west = max((uint2)(byte_of(exponents, 1), byte_of(lowest, 1)), (uint2)bottom_right(near.own[-1]));
    const uint2 east = max((uint2)(exponents >> 24, lowest >> 24), (uint2)bottom_left(near.own[1]));
    const uint far_west = border_between(near.own[-2], near.own[-1]),
               far_east = border_between(near.own[1], near.own[2]);
    const uint left = near.below[-1], middle = near.below[0], right = near.below[1];
    const int2 of_left = (int2)(cost_of_neighbour(tables, left, near.below[-2], far_west, west.s0),
                                cost_of_neighbour(tables, left, near.below[-2], far_west, west.s1));
    const int2 of_right = (int2)(cost_of_neighbour(tables, right, middle, east.s0, far_east),
                                 cost_of_neighbour(tables, right, middle, east.s1, far_east));
    return of_left.s0101 + of_right.s0011 +
           (int4)(cost_of_neighbour(tables, middle, left, west.s0, east.s0),
                  cost_of_neighbour(tables, middle, left, west.s1, east.s0),
                  cost_of_neighbour(tables, middle, left, west.s0, east.s1),
                  cost_of_neighbour(tables, middle, left, west.s1, east.s1));
}

// The quad on the right, by which of the right samples are lowered: none, the top, the bottom, or both.
INLINE int4 costs_on_right(__global const struct HtQuadBits* tables, Neighbours near, uint exponents) {
    const uint north_west = border_between(near.above[0], near.above[1]);
    const uint north_east = border_between(near.above[1], near.above[2]);
    const int after_zeros = cost_of_neighbour(tables, near.own[1], 0, north_west, north_east);
    const int after_ones = cost_of_neighbour(tables, near.own[1], RIGHT_OF_KEY, north_west, north_east);
    const int4 left_over = (int4)(exponents >> 16) - (int4)(0, 0x0001, 0x0100, 0x0101);
    return select((int4)after_ones, (int4)after_zeros, left_over == 0);
}
