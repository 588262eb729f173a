// Histograms of the coefficients' sizes in the picture, from every `row_stride`-th row. INDEX is short or int,
// and GROUP_SIZE 1 or a multiple of items_per_block.

#include "codec/encode/magnitudes.h"

#define ITEMS_PER_BLOCK (GROUP_SIZE == 1 ? 1 : items_per_block)

// A float's exponent and first two bits of fraction name its bin.
INLINE int bin_of(uint magnitude, float index_error) {
    const int bin = (as_int(magnitude * index_error) >> 21) - bins_per_octave * (127 + lowest_octave);
    return clamp(bin, 0, magnitude_bins - 1);
}

INLINE void count_quad(__local struct MagnitudeCounts* counts, const struct CountedBlock* block,
                       __global const INDEX* indices, uint x, uint y) {
    uint largest = 0;
    for (uint row = y; row < min(y + 2, (uint)block->height); ++row) {
        for (uint column = x; column < min(x + 2, (uint)block->width); ++column) {
            const uint magnitude = abs(indices[block->indices + (long)row * block->row_step + column]);
            if (magnitude != 0) atomic_inc(counts->samples + bin_of(magnitude, block->index_error));
            largest = max(largest, magnitude);
        }
    }
    if (largest != 0) atomic_inc(counts->quads + bin_of(largest, block->index_error));
}

__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void count_magnitudes(
    __global const struct CountedBlock* restrict blocks, uint block_count, uint row_stride,
    __global const INDEX* restrict indices, __global struct MagnitudeCounts* restrict results) {
    __local struct MagnitudeCounts counts;
    const uint item = get_local_id(0);
    for (uint bin = item; bin < magnitude_bins; bin += GROUP_SIZE) counts.samples[bin] = counts.quads[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint i = get_global_id(0) / ITEMS_PER_BLOCK; i < block_count; i += get_global_size(0) / ITEMS_PER_BLOCK) {
        const struct CountedBlock block = blocks[i];
        for (uint x = 2 * (item % ITEMS_PER_BLOCK); x < block.width; x += 2 * ITEMS_PER_BLOCK) {
            for (uint y = 0; y < block.height; y += row_stride) count_quad(&counts, &block, indices, x, y);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint bin = item; bin < magnitude_bins; bin += GROUP_SIZE) {
        results[get_group_id(0)].samples[bin] = counts.samples[bin];
        results[get_group_id(0)].quads[bin] = counts.quads[bin];
    }
}
