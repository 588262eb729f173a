// The work-items along the second axis share a job's bytes, 16 at a time.

#include "codec/tiled/row_copy.h"

__kernel void copy_rows(__global const struct RowCopy* restrict jobs, uint first_job,
                        __global const uchar* restrict tiles, __global uchar* restrict target) {
    const struct RowCopy job = jobs[first_job + get_global_id(0)];
    const uint runs_in_row = (job.row_bytes + 15) / 16;
    for (uint run = get_global_id(1); run < runs_in_row * job.rows; run += get_global_size(1)) {
        const uint row = run / runs_in_row, column = run % runs_in_row * 16;
        const long from = job.from + row * job.from_pitch + column;
        __global uchar* const to = target + job.to + row * job.to_pitch + column;
        if (column + 16 <= job.row_bytes && job.from >= 0) {
            vstore16(vload16(0, tiles + from), 0, to);
        } else {
            for (uint i = 0; i < min(16u, job.row_bytes - column); ++i) to[i] = job.from < 0 ? 0 : tiles[from + i];
        }
    }
}
