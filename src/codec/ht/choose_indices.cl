// Rate-distortion optimised quantisation for the cleanup pass. It quantises a block's indices again with a coarser
// step. Where lowering a magnitude by one lowers its exponent, it weighs the added error against the bits that this
// spares.
//
// A team takes a block. It first guesses all quads by plain quantisation, and lists those that may be significant. A
// lane then chooses one quad of the list at a time: first in the even rows, among guesses, and then in the odd rows,
// between the chosen ones. So the result does not depend on the number of lanes.

#include "codec/ht/quad_costs.cl"
#include "device/team.cl"

// In steps. From here on, the middle of the first interval is nearer than zero.
#define NEAREST_ONE 0.75f
// About what the choice takes off a size.
#define GUESSED_BIAS 0.06f
// About what a block takes in its packet's header and for its streams' ends.
#define BITS_OF_BLOCK 32
// Lowering a magnitude seldom spares more.
#define MOST_SPARED_BITS 10
#define NEVER 0x100000

INLINE uint exponents_of(int4 magnitudes) {
    const uint4 odd = as_uint4(max(2 * magnitudes - 1, (int4)0));
    return bit_length(odd.s0) | bit_length(odd.s1) << 8 | bit_length(odd.s2) << 16 | bit_length(odd.s3) << 24;
}

INLINE bool has_whole_pairs(const struct HtEncodeJob* job) {
    return (((uint)job->indices | job->row_step | job->width | job->height) & 1) == 0;
}

// Zeros beyond the block.
INLINE int4 load_quad(__global const INDEX* block, const struct HtEncodeJob* job, uint x, uint y) {
    __global const INDEX *top = block + (long)y * job->row_step + x, *bottom = top + job->row_step;
    const bool is_wide = x + 1 < job->width, is_tall = y + 1 < job->height;
    if (has_whole_pairs(job))
        return (int4)(convert_int2(*(__global const INDEX2*)top), convert_int2(*(__global const INDEX2*)bottom)).s0213;
    return (int4)(top[0], is_tall ? bottom[0] : 0, is_wide ? top[1] : 0, is_wide && is_tall ? bottom[1] : 0);
}

INLINE void store_chosen(__global INDEX* block, const struct HtEncodeJob* job, uint x, uint y, int4 indices) {
    __global INDEX *top = block + (long)y * job->row_step + x, *bottom = top + job->row_step;
    const bool is_wide = x + 1 < job->width, is_tall = y + 1 < job->height;
    if (has_whole_pairs(job)) {
        *(__global INDEX2*)top = CONVERT(INDEX2, indices.even);
        *(__global INDEX2*)bottom = CONVERT(INDEX2, indices.odd);
        return;
    }
    top[0] = indices.s0;
    if (is_tall) bottom[0] = indices.s1;
    if (is_wide) top[1] = indices.s2;
    if (is_wide && is_tall) bottom[1] = indices.s3;
}

// In the coarser steps. An index stands for the middle of its interval.
INLINE float4 sizes_of(int4 indices, float scale) {
    return fma(convert_float4(as_int4(abs(indices))), (float4)scale, (float4)(0.5f * scale));
}

INLINE bool may_be_significant(float4 sizes) {
    return fmax(fmax(sizes.s0, sizes.s1), fmax(sizes.s2, sizes.s3)) >= NEAREST_ONE;
}

// What each sample's squared error grows by if its magnitude is lowered.
INLINE float4 added_errors(float4 sizes, int4 magnitudes) {
    return select(2 * (sizes - convert_float4(magnitudes)), fma(sizes, (float4)3, (float4)-2.25f), magnitudes == 1);
}

INLINE float removed_error(float4 sizes, int4 magnitudes) {
    const float4 middles = select(convert_float4(magnitudes) + 0.5f, (float4)0, magnitudes == 0);
    const float4 removed = middles * (2 * sizes - middles);
    return removed.s0 + removed.s1 + (removed.s2 + removed.s3);
}

INLINE int4 bytes_of(uint word) {
    return (int4)(byte_of(word, 0), byte_of(word, 1), byte_of(word, 2), word >> 24);
}

INLINE int least_of(int4 values) {
    return min(min(values.s0, values.s1), min(values.s2, values.s3));
}

// Tries all 16 patterns of lowered samples. A word of `own_bits` has those that agree in the right samples.
INLINE uint cheapest_pattern(uint4 own_bits, int4 of_samples, int4 below, int4 on_right) {
    of_samples += (int4)(1, 2, 4, 8);
    const int4 left = (int4)(0, of_samples.s0, of_samples.s1, of_samples.s0 + of_samples.s1);
    const int4 right = on_right + (int4)(0, of_samples.s2, of_samples.s3, of_samples.s2 + of_samples.s3);
    const int4 if_3_stays = left + below.s0011, if_3_is_lowered = left + below.s2233;
    return least_of(right + (int4)(least_of(bytes_of(own_bits.s0) * PER_OWN_BIT + if_3_stays),
                                   least_of(bytes_of(own_bits.s1) * PER_OWN_BIT + if_3_stays),
                                   least_of(bytes_of(own_bits.s2) * PER_OWN_BIT + if_3_is_lowered),
                                   least_of(bytes_of(own_bits.s3) * PER_OWN_BIT + if_3_is_lowered))) &
           15;
}

typedef struct {
    int4 magnitudes;
    uint exponents;
    int worth;  // The error that they take away beyond the price of their bits, in the unit of costs.
} Choice;

INLINE Choice choose_quad(__global const struct HtQuadBits* tables, Neighbours near, float4 sizes, float bits_per_error,
                          bool is_last_row) {
    const int4 nearest = convert_int4(fmax(sizes, fmin(sizes + (1 - NEAREST_ONE), 1.0f)));
    const uint exponents = exponents_of(nearest);
    const uint north_west = border_between(near.above[-1], near.above[0]);
    const uint north_east = border_between(near.above[0], near.above[1]);
    const uint kappa = predicted_exponent(significant_bytes(exponents), max(north_west, north_east));
    const uint excess = excess_of(max(largest_exponent(exponents), kappa)), small = small_exponents(exponents, excess);
    __global const uchar* own_bits = tables->lowered[max((int)(kappa - excess), 1) - 1][context_of(
        near.own[-1], north_west, north_east)][table_key(small)];

    // A one is spared its excess too. Other exponents must show in the table that they fall.
    const int4 added = 16 * convert_int4(added_errors(sizes, nearest) * (bits_per_error * (PER_OWN_BIT / 16))) -
                       (nearest == 1 & (int)excess * PER_OWN_BIT);
    const int4 is_open = ((nearest - 1 & nearest - 2) == 0) & (nearest == 1 | bytes_of(small) > 1) &
                         (added < MOST_SPARED_BITS * PER_OWN_BIT);
    const uint open = as_uint(convert_uchar4(-is_open));
    uint pattern = 0;
    if (open != 0) {
        const int4 below = is_last_row ? (int4)0 : costs_below(tables, near, exponents, exponents - open);
        pattern = cheapest_pattern(*(__global const uint4*)own_bits, select((int4)NEVER, added, is_open), below,
                                   costs_on_right(tables, near, exponents));
    }

    const uint lowered = spread_to_bytes(pattern);
    const int4 chosen = nearest - bytes_of(lowered);
    const float worth = fma(removed_error(sizes, chosen), bits_per_error, -(float)own_bits[pattern]);
    const Choice choice = {chosen, exponents - lowered,
                           convert_int(PER_OWN_BIT * clamp(worth, 0.0f, (float)BITS_OF_BLOCK))};
    return choice;
}

// A block of 1024x4 has the largest grid, and no block has more quads in its even rows.
#define MOST_GRID_WORDS ((MAX_QUADS + 2) * 4 + 2)
#define MOST_LISTED MAX_QUADS

// The block's quads as their neighbours see them. Two columns of zeros serve both sides, and a row each end.
typedef struct {
    __local uint* first;
    int columns, rows, step;
    uint inverse_columns;  // In 2^-20, which is exact enough for 1024 quads.
} QuadGrid;

INLINE QuadGrid grid_of(const struct HtEncodeJob* job, __local uint* words) {
    const int columns = (job->width + 1) / 2;
    const QuadGrid grid = {words + columns + 4, columns, (job->height + 1) / 2, columns + 2, 0xFFFFFu / columns + 1};
    return grid;
}

// The column and row of a quad, by its number in raster order.
INLINE uint2 place_of(const QuadGrid* grid, uint quad) {
    const uint row = quad * grid->inverse_columns >> 20;
    return (uint2)(quad - row * grid->columns, row);
}

INLINE __local uint* word_at(const QuadGrid* grid, uint2 at) {
    return grid->first + at.y * grid->step + at.x;
}

// A block's length becomes 0 if it is not worth its bits, and else marks it for the encoder.
GROUP_KERNEL void choose_indices(__global const struct HtQuadBits* restrict tables,
                                 __global const struct HtEncodeJob* restrict jobs,
                                 __global const struct HtCoarserStep* restrict steps,
                                 __global const INDEX* restrict fine, __global INDEX* restrict coarse,
                                 __global ushort* restrict lengths) {
    __local uint words[MOST_GRID_WORDS], chosen[MOST_LISTED], counts[2];
    __local ushort lists[2][MOST_LISTED];
    __local int block_worth;
    const struct HtEncodeJob job = jobs[team_index()];
    const struct HtCoarserStep step = steps[team_index()];
    const QuadGrid grid = grid_of(&job, words);
    const uint lane = get_local_id(0);
    if (step.scale == 0 && lane == 0) lengths[team_index()] = 0;
    if (step.scale == 0 || step.scale == scale_of_kept) return;
    fine += job.indices;
    coarse += job.indices;

    if (lane == 0) block_worth = counts[0] = counts[1] = 0;
    for (uint i = lane; i < grid.step * (grid.rows + 2) + 2; i += LANES) words[i] = 0;
    for (uint y = lane; y < job.height; y += LANES) {
        for (uint x = 0; x < job.width; x += 32 / sizeof(INDEX)) warm_cache(fine + (long)y * job.row_step + x);
    }
    team_sync();
    for (uint quad = lane; quad < grid.columns * grid.rows; quad += LANES) {
        const uint2 at = place_of(&grid, quad);
        const float4 sizes = sizes_of(load_quad(fine, &job, 2 * at.x, 2 * at.y), step.scale);
        if (!may_be_significant(sizes)) {
            store_chosen(coarse, &job, 2 * at.x, 2 * at.y, 0);
        } else {
            *word_at(&grid, at) = as_neighbour(exponents_of(convert_int4(sizes - GUESSED_BIAS)));
            lists[at.y % 2][atomic_inc(counts + at.y % 2)] = quad;
        }
    }

    int worth = 0;
    UNROLLED_NEVER for (uint parity = 0; parity < 2; ++parity) {
        team_sync();
        for (uint i = lane; i < counts[parity]; i += LANES) {
            const uint2 at = place_of(&grid, lists[parity][i]);
            __local const uint* own = word_at(&grid, at);
            const Neighbours near = {own - grid.step, own, own + grid.step};
            const int4 indices = load_quad(fine, &job, 2 * at.x, 2 * at.y);
            const Choice choice =
                choose_quad(tables, near, sizes_of(indices, step.scale), step.bits_per_error, at.y + 1 == grid.rows);
            worth += choice.worth;
            chosen[i] = choice.exponents;
            store_chosen(coarse, &job, 2 * at.x, 2 * at.y, select(choice.magnitudes, -choice.magnitudes, indices < 0));
        }
        team_sync();
        for (uint i = lane; i < counts[parity] && parity == 0; i += LANES)
            *word_at(&grid, place_of(&grid, lists[parity][i])) = as_neighbour(chosen[i]);
    }

    atomic_add(&block_worth, worth);
    team_sync();
    if (lane == 0) lengths[team_index()] = block_worth >= BITS_OF_BLOCK * PER_OWN_BIT ? length_of_uncoded : 0;
}
