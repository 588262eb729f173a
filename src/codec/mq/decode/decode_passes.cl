// Decodes the coding passes, with a work-item for each block.

#include "codec/mq/decode/pass_decoder.cl"

// A work-group is a team, but not declared as one, since NVIDIA's compiler would then save registers for more teams
// than a frame has.
__kernel void decode_passes(__global const struct MqTables* restrict tables,
                            __global const struct MqBlock* restrict blocks,
                            __global const struct MqDecodeJob* restrict jobs,
                            __global const struct MqTeam* restrict teams, __global const struct MqRun* restrict runs,
                            __global const uchar* restrict bytes, __global CellState* scratch,
                            __global uint* restrict fault) {
    DECLARE_CONTEXTS(contexts, tables, sizeof(struct MqTables));
    const struct MqTeam team = teams[team_index()];
    const uint lane = get_local_id(0);
    if (lane >= team.lanes) return;
    const struct MqDecodeJob job = jobs[team.first_job + lane];
    const struct MqBlock block = blocks[job.block];
    if (!decode_block(contexts, &block, &job, cells_of(&block, &team, lane, scratch), runs, bytes))
        atomic_max(fault, job.first_run + 1);
}
