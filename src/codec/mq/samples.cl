// A cell's samples as a vector, row by row.

#include "codec/indices.cl"
#include "codec/mq/cells.cl"

#define INDEX16 JOIN(INDEX, 16)
#define MAGNITUDE16 JOIN(MAGNITUDE, 16)

INLINE MAGNITUDE16 bits_of_mask(uint mask) {
    return (MAGNITUDE16)mask >> (MAGNITUDE16)(SAMPLE_PLACES) & (MAGNITUDE16)1;
}

INLINE __global INDEX* first_index(const struct MqBlock* block, __global INDEX* indices, uint column, uint stripe) {
    return indices + block->indices + (long)(4 * stripe) * block->row_step + 4 * column;
}

INLINE void store_indices(const struct MqBlock* block, __global INDEX* indices, uint column, uint stripe,
                          INDEX16 values) {
    __global INDEX* first = first_index(block, indices, column, stripe);
    const long step = block->row_step;
    const uint width = block->width - 4 * column, height = block->height - 4 * stripe;
    if (width >= 4 && height >= 4) {
        vstore4(values.lo.lo, 0, first);
        vstore4(values.lo.hi, 0, first + step);
        vstore4(values.hi.lo, 0, first + 2 * step);
        vstore4(values.hi.hi, 0, first + 3 * step);
        return;
    }
    INDEX each[16];
    vstore16(values, 0, each);
    UNROLLED for (uint i = 0; i < 16; ++i) {
        if (i % 4 < width && i / 4 < height) first[i / 4 * step + i % 4] = each[i];
    }
}

// Samples beyond the block's edges are zero.
INLINE INDEX16 load_indices(const struct MqBlock* block, __global INDEX* indices, uint column, uint stripe) {
    __global const INDEX* first = first_index(block, indices, column, stripe);
    const long step = block->row_step;
    const uint width = block->width - 4 * column, height = block->height - 4 * stripe;
    if (width >= 4 && height >= 4) {
        return (INDEX16)(vload4(0, first), vload4(0, first + step), vload4(0, first + 2 * step),
                         vload4(0, first + 3 * step));
    }
    INDEX each[16];
    UNROLLED for (uint i = 0; i < 16; ++i) each[i] = i % 4 < width && i / 4 < height ? first[i / 4 * step + i % 4] : 0;
    return vload16(0, each);
}
