// Turns indices into signs and bit-planes, from a block's highest one down. A team takes a block, and a lane a cell.

#include "codec/mq/samples.cl"

INLINE MAGNITUDE16 magnitudes_of(INDEX16 values) {
    return CONVERT(MAGNITUDE16, abs(values));
}

INLINE MAGNITUDE union_of(MAGNITUDE16 values) {
    values.lo |= values.hi;
    values.s0123 |= values.s4567;
    return values.s0 | values.s1 | values.s2 | values.s3;
}

INLINE uint mask_of(MAGNITUDE16 values, uint bit) {
    return union_of((values >> (MAGNITUDE16)bit & (MAGNITUDE16)1) << (MAGNITUDE16)(SAMPLE_PLACES));
}

GROUP_KERNEL void split_planes(__global const struct MqBlock* restrict blocks, __global INDEX* restrict indices,
                               __global CellState* restrict scratch, __global struct MqSummary* restrict summaries) {
    const struct MqBlock block = blocks[team_index()];
    const Cells cells = cells_of(&block, scratch);
    const uint lane = get_local_id(0), cell_count = cells.columns * cells.stripes;
    __local struct MqSummary summary;
    if (lane == 0) summary.planes = summary.cell_planes = 0;
    team_sync();

    uint most_planes = 0, cell_planes = 0;
    for (uint cell = lane; cell < cell_count; cell += LANES) {
        const INDEX16 values = load_indices(&block, indices, cell % cells.columns, cell / cells.columns);
        const uint planes = 8 * sizeof(MAGNITUDE) - clz(union_of(magnitudes_of(values)));
        most_planes = max(most_planes, planes);
        cell_planes += sub_sat(planes, (uint)block.dropped_planes);
    }
    atomic_max(&summary.planes, most_planes);
    atomic_add(&summary.cell_planes, cell_planes);
    const CellState empty = {0, 0};
    for (uint i = lane; i < bordered_cells(block.width, block.height); i += LANES) cells.bordered[i] = empty;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    if (lane == 0) summaries[team_index()] = summary;
    const uint planes = summary.planes;
    for (uint cell = lane; cell < cell_count && planes > block.dropped_planes && planes <= block.planes;
         cell += LANES) {
        const uint column = cell % cells.columns, stripe = cell / cells.columns;
        const INDEX16 values = load_indices(&block, indices, column, stripe);
        const MAGNITUDE16 magnitudes = magnitudes_of(values);
        state_at(&cells, column, stripe)->significant_negative = mask_of(CONVERT(MAGNITUDE16, values), INDEX_BITS - 1)
                                                                 << 4;
        for (uint plane = 0; plane < planes; ++plane)
            plane_at(&cells, plane)[cell] = packed(mask_of(magnitudes, planes - 1 - plane));
        plane_at(&cells, planes)[cell] = 0;
    }
}
