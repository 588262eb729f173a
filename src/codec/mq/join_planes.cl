// Turns bit-planes into indices, with a team for each block.

#include "codec/mq/plane_joiner.cl"

GROUP_KERNEL void join_planes(__global const struct MqDecodeJob* restrict jobs, __global CellState* restrict scratch,
                              __global INDEX* restrict indices) {
    const struct MqDecodeJob job = jobs[team_index()];
    join_block(&job, scratch, indices);
}
