// Reads MEL and VLC, with a work-item for each block.

#include "codec/ht/quad_reader.cl"

__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void decode_quads(
    __global const uint4* restrict global_tables, __global const struct HtDecodeJob* restrict jobs, uint job_count,
    __global const struct HtCleanup* restrict cleanups, __global const uchar* restrict bytes,
    __global uint4* restrict records, __global uint* restrict fault) {
    __local uint4 tables[sizeof(struct HtDecodeTables) / 16];
    for (uint i = get_local_id(0); i < sizeof tables / 16; i += GROUP_SIZE) tables[i] = global_tables[i];
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint index = get_global_id(0);
    if (index >= job_count) return;
    const struct HtDecodeJob job = jobs[index];
    if (!read_quads((TABLE struct HtDecodeTables*)tables, &job, cleanups[index], bytes, records + job.records))
        report_fault(fault, index);
}
