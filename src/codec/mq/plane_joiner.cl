// Turns decoded bit-planes into indices, each in the middle of the interval that its passes leave (T.800, E.1).
// A team takes a block, and a lane a cell.

#include "codec/mq/samples.cl"

INLINE INDEX16 indices_of(const struct MqDecodeJob* job, const Cells* cells, uint column, uint stripe) {
    const CellState state = *state_at(cells, column, stripe);
    const uint significant = state.significant_negative & ALL_SAMPLES;
    if (significant == 0) return 0;
    MAGNITUDE16 magnitudes = 0;
    for (uint plane = 0; plane <= plane_of_pass(job->passes - 1); ++plane) {
        magnitudes =
            magnitudes + magnitudes + bits_of_mask(unpacked(plane_at(cells, plane)[stripe * cells->columns + column]));
    }
    // If the block stops after a significance pass, the older samples lack the last plane.
    const uint coarse = (job->passes - 1) % 3 == significance_pass ? significant & ~state.visited_refined : 0;
    const MAGNITUDE16 doubled = magnitudes + magnitudes + bits_of_mask(significant) + bits_of_mask(coarse);
    const MAGNITUDE16 middles = doubled << (MAGNITUDE16)job->lowest_plane >> (MAGNITUDE16)(1 - job->block.half_steps);
    const MAGNITUDE16 negative = bits_of_mask(state.significant_negative >> 4);
    return CONVERT(INDEX16, (middles ^ -negative) + negative);
}

INLINE void join_block(const struct MqDecodeJob* job, __global CellState* restrict scratch,
                       __global INDEX* restrict indices) {
    const Cells cells = cells_of(&job->block, scratch);
    for (uint cell = get_local_id(0); cell < cells.columns * cells.stripes; cell += LANES) {
        const uint column = cell % cells.columns, stripe = cell / cells.columns;
        INDEX16 values = 0;
        if (job->passes != 0) values = indices_of(job, &cells, column, stripe);
        store_indices(&job->block, indices, column, stripe, values);
    }
}
