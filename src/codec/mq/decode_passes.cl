// Decodes the coding passes, with a work-item for each block.

#include "codec/mq/pass_decoder.cl"

// Work-group n takes the jobs from `first_jobs[n]` up to the next group's. It is a team, but not declared as
// one, since NVIDIA's compiler would then save registers for more teams than a frame has.
__kernel void decode_passes(__global const struct MqTables* restrict tables,
                            __global const struct MqDecodeJob* restrict jobs, __global const uint* restrict first_jobs,
                            __global const struct MqRun* restrict runs, __global const uchar* restrict bytes,
                            __global CellState* scratch, __global uint* restrict fault) {
    DECLARE_CONTEXTS(contexts, tables);
    const uint index = first_jobs[team_index()] + get_local_id(0);
    if (index >= first_jobs[team_index() + 1]) return;
    const struct MqDecodeJob job = jobs[index];
    if (!decode_block(contexts, &job, runs, bytes, scratch)) atomic_max(fault, index + 1);
}
