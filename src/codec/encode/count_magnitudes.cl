// Histograms of the coefficients' sizes in the picture. GROUP_SIZE is 1 or a multiple of items_per_block.

#include "codec/encode/index_runs.cl"
#include "codec/encode/magnitudes.h"

#define ITEMS_PER_BLOCK (GROUP_SIZE == 1 ? 1 : items_per_block)
// So many loads are under way at once.
#define RUNS_IN_TURN (GROUP_SIZE == 1 ? 1 : 4)

// A float's exponent and first two bits of fraction name its bin.
INLINE int bin_of(float size) {
    const int bin = (as_int(size) >> 21) - bins_per_octave * (127 + lowest_octave);
    return clamp(bin, 0, magnitude_bins - 1);
}

INLINE INDEX8 load_run(const struct CountedBlock* block, __global const INDEX* indices, uint left, uint y) {
    if (left >= block->width || y >= block->height) return 0;
    __global const INDEX* first = indices + block->indices + (long)y * block->row_step + left;
    const uint count = block->width - left;
    if (count >= 8 && (size_t)first % sizeof(INDEX8) == 0) return *(__global const INDEX8*)first;
    return load_loose_run(first, count);
}

INLINE void count_run(__local struct MagnitudeCounts* counts, INDEX8 run, float index_error) {
    const float8 sizes = fabs(convert_float8(run));
    const float4 sums = sizes.lo + sizes.hi, larger = fmax(sizes.lo, sizes.hi);
    const float sum = sums.s0 + sums.s1 + (sums.s2 + sums.s3);
    if (sum == 0) return;
    atomic_inc(counts->largest + bin_of(fmax(fmax(larger.s0, larger.s1), fmax(larger.s2, larger.s3)) * index_error));
    atomic_inc(counts->mean + bin_of(sum * (index_error / 8)));
}

__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void count_magnitudes(
    __global const struct CountedBlock* restrict blocks, uint blocks_in_group, __global const INDEX* restrict indices,
    __global struct MagnitudeCounts* restrict results) {
    __local struct MagnitudeCounts counts;
    const uint item = get_local_id(0);
    for (uint bin = item; bin < magnitude_bins; bin += GROUP_SIZE) counts.largest[bin] = counts.mean[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint i = item / ITEMS_PER_BLOCK; i < blocks_in_group; i += GROUP_SIZE / ITEMS_PER_BLOCK) {
        const struct CountedBlock block = blocks[get_group_id(0) * blocks_in_group + i];
        const uint row_runs_log2 = bit_length(sub_sat((uint)block.width, 1u) / 8);
        for (uint first = item % ITEMS_PER_BLOCK; first >> row_runs_log2 < block.height;
             first += RUNS_IN_TURN * ITEMS_PER_BLOCK) {
            INDEX8 runs[RUNS_IN_TURN];
            UNROLLED for (uint k = 0; k < RUNS_IN_TURN; ++k) {
                const uint run = first + k * ITEMS_PER_BLOCK;
                runs[k] = load_run(&block, indices, 8 * (run & ((1 << row_runs_log2) - 1)), run >> row_runs_log2);
            }
            UNROLLED for (uint k = 0; k < RUNS_IN_TURN; ++k) count_run(&counts, runs[k], block.index_error);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint bin = item; bin < magnitude_bins; bin += GROUP_SIZE) {
        results[get_group_id(0)].largest[bin] = counts.largest[bin];
        results[get_group_id(0)].mean[bin] = counts.mean[bin];
    }
}
