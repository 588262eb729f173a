// Reads MEL and VLC, with a work-item for each block that has bytes. Their numbers follow the cleanups.

#include "codec/ht/quad_reader.cl"

__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void decode_quads(
    __global const uint4* restrict global_tables, __global const struct HtDecodeJob* restrict jobs, uint job_count,
    uint busy_count, __global const struct HtCleanup* restrict cleanups, __global const uchar* restrict bytes,
    __global uint4* restrict records, __global uint* restrict fault) {
    __local uint4 tables[sizeof(struct HtDecodeTables) / 16];
    __local ushort rows[ROW_GROUPS * GROUP_SIZE];
    for (uint i = get_local_id(0); i < sizeof tables / 16; i += GROUP_SIZE) tables[i] = global_tables[i];
    barrier(CLK_LOCAL_MEM_FENCE);

    if (get_global_id(0) >= busy_count) return;
    const uint index = ((__global const uint*)(cleanups + job_count))[get_global_id(0)];
    const struct HtDecodeJob job = jobs[index];
    // This adds 0. If NVIDIA's compiler knows the tables' address, it works that out anew for each codeword.
    __local const uint4* own_tables = tables + job.half_steps / 2;
    if (!read_quads((TABLE struct HtDecodeTables*)own_tables, &job, cleanups[index], bytes, rows + get_local_id(0),
                    records + job.records))
        report_fault(fault, index);
}
