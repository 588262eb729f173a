// The host decodes a block's passes and joins its planes at once, so that they stay in the core's cache.

#include "codec/mq/decode/pass_decoder.cl"
#include "codec/mq/decode/plane_joiner.cl"

__kernel void decode_blocks(__global const struct MqTables* restrict tables,
                            __global const struct MqBlock* restrict blocks,
                            __global const struct MqDecodeJob* restrict jobs,
                            __global const struct MqRun* restrict runs, __global const uchar* restrict bytes,
                            __global INDEX* restrict indices, __global uint* restrict fault) {
    DECLARE_CONTEXTS(contexts, tables, sizeof(struct MqTables));
    const struct MqDecodeJob job = jobs[get_global_id(0)];
    const struct MqBlock block = blocks[job.block];
    if (job.passes == 0) {
        clear_indices(&block, indices);
        return;
    }
    const struct MqTeam team = {.lanes = 1, .columns = cells_along(block.width), .stripes = stripes_of(block.height)};
    // A block of 1024x4 has the most states. Its 256 cells have up to 64 planes, and a few words are read ahead.
    CellState scratch[257 * 3 + 1 + 256 * 64 / 4 + 4];
    const Cells cells = cells_of(&block, &team, 0, AS_GLOBAL(CellState, scratch));
    if (!decode_block(contexts, &block, &job, cells, runs, bytes)) atomic_max(fault, job.first_run + 1);
    join_block(&block, &job, &cells, indices);
}
