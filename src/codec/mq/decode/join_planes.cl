// Turns bit-planes into indices, with a work-group for each lane that a team of `decode_passes` can have.

#include "codec/mq/decode/plane_joiner.cl"

GROUP_KERNEL void join_planes(__global const struct MqBlock* restrict blocks,
                              __global const struct MqDecodeJob* restrict jobs,
                              __global const struct MqTeam* restrict teams, __global CellState* restrict scratch,
                              __global INDEX* restrict indices) {
    const struct MqTeam team = teams[team_index() / LANES];
    const uint lane = team_index() % LANES;
    if ((team.blanks >> lane & 1) != 0) {
        const struct MqBlock block = blocks[team.first_job + lane];
        clear_indices(&block, indices);
    } else if (lane < team.lanes) {
        const struct MqDecodeJob job = jobs[team.first_job + lane];
        const struct MqBlock block = blocks[job.block];
        const Cells cells = cells_of(&block, &team, lane, scratch);
        join_block(&block, &job, &cells, indices);
    }
}
