// Rate-distortion optimised quantisation for the cleanup pass. It quantises a block's indices again with a coarser
// step. Where lowering a magnitude by one lowers its exponent, it weighs the added error against the bits that this
// spares in the quad itself and in the quads whose context it is. A team takes a block, and a lane a quad.
//
// A quad's four exponents share a word, a byte for each sample. The row above has been chosen, and the others are
// taken as plain quantisation leaves them, so the result does not depend on the number of lanes.

#include "codec/ht/common.cl"
#include "device/team.cl"

#define EACH_BYTE 0x01010101u
// Marks a guess whose quad is not sure to be all zeros.
#define MAY_BE_SIGNIFICANT 0x80000000u
#define RIGHT_BYTES 0x7FFF0000u

// In steps. From here on, the middle of the first interval is nearer than zero.
#define NEAREST_ONE 0.75f
// About what MEL takes to end a run, and what a block takes in its packet's header and for its streams' ends.
#define BITS_OF_MEL_ONE 4
#define BITS_OF_BLOCK 32
// Lowering a magnitude to zero, or to any other, seldom spares more. Samples whose error is worth more are not tried.
#define MOST_BITS_OF_A_ONE 10.0f
#define MOST_BITS_OF_AN_EXPONENT 5.0f

// Bit n is set if byte n is at least `least`.
INLINE uint samples_from(uint exponents, uint least) {
    return ((exponents + (0x80 - least) * EACH_BYTE) >> 7 & EACH_BYTE) * 0x01020408 >> 24;
}

INLINE uint exponent_at(uint exponents, uint sample) {
    return exponents >> 8 * sample & 0x7F;
}

// The largest exponent beside the border between two quads, in their bottom row.
INLINE uint border_between(uint left, uint right) {
    return max(exponent_at(left, 3), exponent_at(right, 1));
}

// Its codeword, U-VLC and MagSgn bits (T.814, 7.3), as in a row that is not the first.
INLINE uint bits_of_quad(__global const uint* codewords, uint exponents, uint left, uint north_west, uint north_east) {
    const uint context = (north_west != 0) + 2 * ((left & RIGHT_BYTES) != 0) + 4 * (north_east != 0);
    exponents &= ~MAY_BE_SIGNIFICANT;
    if ((exponents | context) == 0) return 0;
    const uint rho = samples_from(exponents, 1), kappa = predicted_exponent(rho, max(north_west, north_east));
    const uint bound = max(max(kappa, max(exponent_at(exponents, 0), exponent_at(exponents, 1))),
                           max(exponent_at(exponents, 2), exponent_at(exponents, 3)));
    const uint offset = bound - kappa;
    const uint entry = codewords[256 * context + 16 * rho + samples_from(exponents, max(bound, kappa + 1))];
    return (entry >> encoded_length_shift & encoded_length_mask) +
           sum_of_bytes(bound * spread_to_bytes(rho) - (entry & encoded_e_k_bits)) +
           (0x844210u >> 4 * min(offset, 5u) & 15) + (context == 0 ? BITS_OF_MEL_ONE : 0);
}

INLINE uint exponents_of(int4 magnitudes) {
    const uint4 odd = as_uint4(max(2 * magnitudes - 1, (int4)0));
    return bit_length(odd.s0) | bit_length(odd.s1) << 8 | bit_length(odd.s2) << 16 | bit_length(odd.s3) << 24;
}

// Zeros beyond the block.
INLINE int4 load_quad(__global const INDEX* block, const struct HtEncodeJob* job, uint x, uint y) {
    if (y >= job->height) return 0;
    __global const INDEX *top = block + (long)y * job->row_step + x, *bottom = top + job->row_step;
    const bool is_wide = x + 1 < job->width, is_tall = y + 1 < job->height;
    if (is_wide && is_tall) return (int4)(top[0], bottom[0], top[1], bottom[1]);
    return (int4)(top[0], is_tall ? bottom[0] : 0, is_wide ? top[1] : 0, 0);
}

INLINE void store_quad(__global INDEX* block, const struct HtEncodeJob* job, uint x, uint y, int4 indices) {
    __global INDEX *top = block + (long)y * job->row_step + x, *bottom = top + job->row_step;
    const bool is_wide = x + 1 < job->width, is_tall = y + 1 < job->height;
    top[0] = indices.s0;
    if (is_tall) bottom[0] = indices.s1;
    if (is_wide) top[1] = indices.s2;
    if (is_wide && is_tall) bottom[1] = indices.s3;
}

// In the coarser steps. An index stands for the middle of its interval.
INLINE float4 sizes_of(int4 indices, float scale) {
    return (convert_float4(as_int4(abs(indices))) + 0.5f) * scale;
}

INLINE uint guess_of(int4 indices, float scale) {
    const float4 sizes = sizes_of(indices, scale);
    if (fmax(fmax(sizes.s0, sizes.s1), fmax(sizes.s2, sizes.s3)) < NEAREST_ONE) return 0;
    return exponents_of(convert_int4(sizes - 0.06f)) | MAY_BE_SIGNIFICANT;
}

INLINE float4 squared_errors(float4 sizes, int4 magnitudes) {
    const float4 error = sizes - select(convert_float4(magnitudes) + 0.5f, (float4)0, magnitudes == 0);
    return error * error;
}

INLINE int4 each_sample_of(uint samples) {
    return (int4)(samples & 1, samples >> 1 & 1, samples >> 2 & 1, samples >> 3);
}

INLINE float sum_of(float4 values) {
    return values.s0 + values.s1 + (values.s2 + values.s3);
}

// The words of the rows around a quad, each from the quad's own column. They have zeros beyond the block.
typedef struct {
    __local const uint *above, *own, *below;
} Neighbours;

// What the choice for a quad depends on.
typedef struct {
    __global const uint* codewords;
    Neighbours near;
    uint exponents;  // Before any is lowered.
    float4 added;    // The error that lowering each sample adds.
    float lambda;
    uint north_west, north_east;
    // The bits of the quad on the right; and of those below on each side, with and without the nearer sample lowered.
    uint right_after_zeros, right_after_ones;
    uint2 below_left, below_right;
} Options;

typedef struct {
    uint lowered, own_bits, bits_below;
    float cost;
} Choice;

INLINE uint bits_below_left(__global const uint* codewords, Neighbours near, uint exponents) {
    return bits_of_quad(codewords, near.below[-1], near.below[-2], border_between(near.own[-2], near.own[-1]),
                        border_between(near.own[-1], exponents));
}

INLINE uint bits_below_right(__global const uint* codewords, Neighbours near, uint exponents) {
    return bits_of_quad(codewords, near.below[1], near.below[0], border_between(exponents, near.own[1]),
                        border_between(near.own[1], near.own[2]));
}

INLINE uint bits_below(const Options* options, uint bottom) {
    const Neighbours near = options->near;
    const uint exponents = options->exponents - spread_to_bytes(bottom);
    return ((bottom & 2) != 0 ? options->below_left.s1 : options->below_left.s0) +
           ((bottom & 8) != 0 ? options->below_right.s1 : options->below_right.s0) +
           bits_of_quad(options->codewords, near.below[0], near.below[-1], border_between(near.own[-1], exponents),
                        border_between(exponents, near.own[1]));
}

INLINE void try_lowering(const Options* options, uint lowered, uint below, Choice* best) {
    const uint tried = options->exponents - spread_to_bytes(lowered);
    const uint own =
        bits_of_quad(options->codewords, tried, options->near.own[-1], options->north_west, options->north_east);
    const uint others = below + ((tried & RIGHT_BYTES) != 0 ? options->right_after_ones : options->right_after_zeros);
    // The neighbours may yet be chosen otherwise, so their bits count a little less.
    const Choice choice = {lowered, own, below,
                           fma(options->lambda, fma(0.85f, (float)others, (float)own),
                               sum_of(options->added * convert_float4(each_sample_of(lowered))))};
    if (choice.cost < best->cost) *best = choice;
}

// Chooses the bottom samples beside a guess of the top ones, and then the top ones. A quad of zeros spares so much that
// it is always tried. The loops go through the subsets of their samples, from all of them down to none.
INLINE Choice choose_among(Options* options, uint open, uint guessed, bool is_last_row) {
    const uint open_bottom = open & BOTTOM_SAMPLES, open_top = open & TOP_SAMPLES, guessed_top = guessed & open_top;
    const bool looks_below = open_bottom != 0 && !is_last_row;
    if (looks_below) {
        const uint exponents = options->exponents, lowered = exponents - spread_to_bytes(open_bottom);
        options->below_left = (uint2)(bits_below_left(options->codewords, options->near, exponents),
                                      bits_below_left(options->codewords, options->near, lowered));
        options->below_right = (uint2)(bits_below_right(options->codewords, options->near, exponents),
                                       bits_below_right(options->codewords, options->near, lowered));
    }
    Choice best = {.cost = MAXFLOAT};
    uint below_all_lowered = 0;
    for (uint bottom = open_bottom;; bottom = (bottom - 1) & open_bottom) {
        const uint below = looks_below ? bits_below(options, bottom) : 0;
        if (bottom == open_bottom) below_all_lowered = below;
        try_lowering(options, guessed_top | bottom, below, &best);
        if (bottom == 0) break;
    }
    const uint bottom = best.lowered & BOTTOM_SAMPLES, below = best.bits_below;
    for (uint flipped = open_top; flipped != 0; flipped = (flipped - 1) & open_top)
        try_lowering(options, (guessed_top ^ flipped) | bottom, below, &best);
    if (bottom != open_bottom && guessed_top != open_top) try_lowering(options, open, below_all_lowered, &best);
    return best;
}

// Returns the magnitudes, and adds to `worth` the error that they take away beyond the price of their bits.
INLINE int4 choose_magnitudes(__global const uint* codewords, Neighbours near, float4 sizes, float lambda,
                              bool is_last_row, int* worth) {
    const int4 nearest = convert_int4(sizes + select((float4)0, (float4)(1 - NEAREST_ONE), sizes < 1));
    const int4 lower = max(nearest - 1, (int4)0);
    const uint exponents = exponents_of(nearest), drops = exponents - exponents_of(lower);
    const float4 errors = squared_errors(sizes, nearest), added = squared_errors(sizes, lower) - errors;
    const float4 most_bits = select((float4)MOST_BITS_OF_AN_EXPONENT, (float4)MOST_BITS_OF_A_ONE, lower == 0);
    const int4 may_pay = (added < lambda * most_bits) & (int4)(1, 2, 4, 8);
    const uint open = samples_from(drops, 1) & (may_pay.s0 | may_pay.s1 | may_pay.s2 | may_pay.s3);

    const uint north_east = border_between(near.above[0], near.above[1]);
    const uint further_east = border_between(near.above[1], near.above[2]);
    Options options = {codewords,
                       near,
                       exponents,
                       added,
                       lambda,
                       border_between(near.above[-1], near.above[0]),
                       north_east,
                       bits_of_quad(codewords, near.own[1], 0, north_east, further_east),
                       bits_of_quad(codewords, near.own[1], RIGHT_BYTES, north_east, further_east)};
    const uint guessed = samples_from(exponents ^ (near.own[0] & ~MAY_BE_SIGNIFICANT), 1);
    const Choice best = choose_among(&options, open, guessed, is_last_row);

    const int4 chosen = nearest - each_sample_of(best.lowered);
    const float removed = sum_of(sizes * sizes - squared_errors(sizes, chosen));
    *worth += convert_int(16 * clamp(removed - lambda * best.own_bits, 0.0f, 1000.0f));
    return chosen;
}

GROUP_KERNEL void choose_indices(__global const struct HtEncodeTables* restrict tables,
                                 __global const struct HtEncodeJob* restrict jobs,
                                 __global const struct HtCoarserStep* restrict steps,
                                 __global const INDEX* restrict fine, __global INDEX* restrict coarse) {
    // Rows take turns in these, with two quads of zeros on each side.
    __local uint guesses[2][MAX_QUADS + 4], choices[2][MAX_QUADS + 4];
    __local int block_worth;
    const struct HtEncodeJob job = jobs[team_index()];
    const struct HtCoarserStep step = steps[team_index()];
    const uint lane = get_local_id(0), quads = (job.width + 1) / 2;
    fine += job.indices;
    coarse += job.indices;

    if (lane == 0) block_worth = 0;
    for (uint i = lane; i < quads + 4; i += LANES) {
        guesses[0][i] = i >= 2 && i < quads + 2 ? guess_of(load_quad(fine, &job, 2 * (i - 2), 0), step.scale) : 0;
        guesses[1][i] = choices[0][i] = choices[1][i] = 0;
    }
    int worth = 0;
    for (uint y = 0, row = 0; y < job.height; y += 2, row ^= 1) {
        team_sync();
        for (uint quad = lane; quad < quads; quad += LANES)
            guesses[row ^ 1][quad + 2] = guess_of(load_quad(fine, &job, 2 * quad, y + 2), step.scale);
        team_sync();
        for (uint quad = lane; quad < quads; quad += LANES) {
            const Neighbours near = {choices[row ^ 1] + quad + 2, guesses[row] + quad + 2, guesses[row ^ 1] + quad + 2};
            int4 indices = 0;
            uint exponents = 0;
            if (near.own[0] != 0) {
                indices = load_quad(fine, &job, 2 * quad, y);
                const int4 magnitudes = choose_magnitudes(tables->codewords[0], near, sizes_of(indices, step.scale),
                                                          step.lambda, y + 2 >= job.height, &worth);
                exponents = exponents_of(magnitudes);
                indices = select(magnitudes, -magnitudes, indices < 0);
            }
            choices[row][quad + 2] = exponents;
            store_quad(coarse, &job, 2 * quad, y, indices);
        }
    }

    atomic_add(&block_worth, worth);
    team_sync();
    if (block_worth >= 16 * BITS_OF_BLOCK * step.lambda || block_worth == 0) return;
    for (uint y = 0; y < job.height; y += 2) {
        for (uint quad = lane; quad < quads; quad += LANES) store_quad(coarse, &job, 2 * quad, y, 0);
    }
}
