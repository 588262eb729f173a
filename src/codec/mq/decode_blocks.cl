// The host decodes a block's passes and joins its planes at once, so that they stay in the core's cache.

#include "codec/mq/pass_decoder.cl"
#include "codec/mq/plane_joiner.cl"

__kernel void decode_blocks(__global const struct MqTables* restrict tables,
                            __global const struct MqDecodeJob* restrict jobs,
                            __global const struct MqRun* restrict runs, __global const uchar* restrict bytes,
                            __global INDEX* restrict indices, __global uint* restrict fault) {
    DECLARE_CONTEXTS(contexts, tables);
    const uint index = get_global_id(0);
    const struct MqDecodeJob job = jobs[index];
    // A block of 1024x4 has the most states. Its 256 cells have up to 64 planes, and a few words are read ahead.
    CellState scratch[257 * 3 + 1 + 256 * 64 / 4 + 4];
    if (job.passes != 0 && !decode_block(contexts, &job, runs, bytes, AS_GLOBAL(CellState, scratch)))
        atomic_max(fault, index + 1);
    join_block(&job, AS_GLOBAL(CellState, scratch), indices);
}
