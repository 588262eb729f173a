// Turns decoded bit-planes into indices, each in the middle of the interval that its passes leave (T.800, E.1).
// A team takes a block, and a lane a cell.

#include "codec/indices.cl"
#include "codec/mq/decode/cells.cl"

#define INDEX4 JOIN(INDEX, 4)
// A cell's samples, row by row.
#define INDEX16 JOIN(INDEX, 16)
#define MAGNITUDE16 JOIN(MAGNITUDE, 16)

INLINE MAGNITUDE16 bits_of_mask(uint mask) {
    return (MAGNITUDE16)mask >> (MAGNITUDE16)(BITS_ROW_BY_ROW) & (MAGNITUDE16)1;
}

// A byte for each sample of a row, with its bit in the mask.
INLINE uint4 rows_of_mask(uint mask) {
    return (uint4)(mask, mask >> 1, mask >> 2, mask >> 3) & (uint4)TOP_ROW;
}

INLINE INDEX16 indices_of(const struct MqBlock* block, const struct MqDecodeJob* job, const Cells* cells, uint column,
                          uint stripe) {
    const CellState state = states_of_stripe(cells, stripe)[column * cells->column_step];
    const uint significant = first_mask(state.significant_negative);
    if (significant == 0) return 0;
    __global const ushort* bits = plane_of_stripe(cells, 0, stripe) + column * cells->column_step;
    MAGNITUDE16 magnitudes = 0;
    // Eight planes at a time are gathered in bytes.
    for (uint left = plane_of_pass(job->passes - 1) + 1, count; left > 0; left -= count) {
        uint4 rows = 0;
        count = min(left, 8u);
        for (uint i = 0; i < count; ++i, bits += cells->plane_step) rows = rows + rows + rows_of_mask(unpacked(*bits));
        magnitudes = magnitudes << (MAGNITUDE16)count | CONVERT(MAGNITUDE16, as_uchar16(rows));
    }
    // If the block stops after a significance propagation pass, the older samples lack the last plane.
    const uint coarse = (job->passes - 1) % 3 == significance_pass ? significant & ~state.visited_refined : 0;
    const uint4 halves = rows_of_mask(significant) + rows_of_mask(coarse);
    const MAGNITUDE16 doubled = magnitudes + magnitudes + CONVERT(MAGNITUDE16, as_uchar16(halves));
    const MAGNITUDE16 middles = doubled << (MAGNITUDE16)job->lowest_plane >> (MAGNITUDE16)(1 - block->half_steps);
    const MAGNITUDE16 negative = bits_of_mask(second_mask(state.significant_negative));
    return CONVERT(INDEX16, (middles ^ -negative) + negative);
}

INLINE void store_indices(const struct MqBlock* block, __global INDEX* indices, uint column, uint stripe,
                          INDEX16 values) {
    const long step = block->row_step;
    __global INDEX* first = indices + block->indices + 4 * stripe * step + 4 * column;
    const uint width = block->width - 4 * column, height = block->height - 4 * stripe;
    if (width >= 4 && height >= 4 && ((size_t)first | step * sizeof(INDEX)) % sizeof(INDEX4) == 0) {
        *(__global INDEX4*)first = values.lo.lo;
        *(__global INDEX4*)(first + step) = values.lo.hi;
        *(__global INDEX4*)(first + 2 * step) = values.hi.lo;
        *(__global INDEX4*)(first + 3 * step) = values.hi.hi;
        return;
    }
    INDEX each[16];
    vstore16(values, 0, each);
    UNROLLED for (uint i = 0; i < 16; ++i) {
        if (i % 4 < width && i / 4 < height) first[i / 4 * step + i % 4] = each[i];
    }
}

INLINE void join_block(const struct MqBlock* block, const struct MqDecodeJob* job, const Cells* cells,
                       __global INDEX* restrict indices) {
    for (uint cell = get_local_id(0); cell < cells->columns * cells->stripes; cell += LANES) {
        const uint column = cell % cells->columns, stripe = cell / cells->columns;
        store_indices(block, indices, column, stripe, indices_of(block, job, cells, column, stripe));
    }
}

INLINE void clear_indices(const struct MqBlock* block, __global INDEX* restrict indices) {
    const uint columns = cells_along(block->width);
    for (uint cell = get_local_id(0); cell < columns * stripes_of(block->height); cell += LANES)
        store_indices(block, indices, cell % columns, cell / columns, 0);
}
