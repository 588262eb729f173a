// Scales the indices of a region of interest back down (T.800, H.1). A team takes a block. INDEX is their type.

#include "codec/roi.h"
#include "device/team.cl"

GROUP_KERNEL void undo_roi(__global const struct RoiJob* restrict jobs, __global INDEX* restrict indices) {
    const struct RoiJob job = jobs[get_group_id(0)];
    for (uint i = get_local_id(0); i < job.width * job.height; i += LANES) {
        __global INDEX* index = indices + job.indices + (long)(i / job.width) * job.row_step + i % job.width;
        const ulong magnitude = abs((long)*index);
        ulong scaled = magnitude >> job.shift;
        if (scaled >> job.half_steps == 0) continue;
        // If the bit that marks the middle of the interval is shifted out, half a step takes its place.
        if (scaled << job.shift != magnitude) scaled |= job.half_steps;
        *index = *index < 0 ? -scaled : scaled;
    }
}
