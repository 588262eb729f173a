// A work-item turns a block's bit-planes into bytes.

#include "codec/mq/mq_writer.cl"
// After the coder, which it calls.
#include "codec/mq/passes.cl"

// Work-group n takes the jobs from `first_jobs[n]` up to the next group's. Only terminated passes get their lengths.
GROUP_KERNEL void encode_passes(__global const struct MqTables* restrict tables,
                                __global const struct MqEncodeJob* restrict jobs,
                                __global const uint* restrict first_jobs, uint measures, __global CellState* scratch,
                                __global uchar* restrict bytes, __global struct MqPassEnd* restrict ends,
                                __global struct MqPassMark* restrict marks) {
    DECLARE_CONTEXTS(contexts, tables);
    const uint index = first_jobs[team_index()] + get_local_id(0);
    if (index >= first_jobs[team_index() + 1]) return;
    const struct MqEncodeJob job = jobs[index];
    Walk walk = walk_of(&job.block, scratch);
    if (measures) walk.propagated = job.planes;
    // A block that overflowed is coded again, so only the signs may be left.
    for (uint i = 0; i < bordered_cells(job.block.width, job.block.height); ++i) {
        const CellState signs = {walk.cells.bordered[i].significant_negative & ~ALL_SAMPLES, 0};
        walk.cells.bordered[i] = signs;
    }

    Coder coder = {.contexts = contexts};
    begin_codeword(&coder, bytes + job.bytes, job.room);
    uint length = 0;
    for (uint pass = 0; pass < job.passes; ++pass) {
        code_pass(&coder, &walk, pass);
        catch_up(&coder);
        if (pass + 1 == job.passes || is_terminated_pass(job.block.style, pass)) {
            length += end_codeword(&coder, is_raw_pass(job.block.style, pass),
                                   (job.block.style & mq_predictable_termination) != 0);
            ends[job.first_end + pass].length = length;
            begin_codeword(&coder, bytes + job.bytes + length, sub_sat(job.room, length));
        } else if (measures) {
            const struct MqPassMark mark = {((ulong)coder.last_byte << coder.held) + coder.low,
                                            length + coder.place + 1, coder.interval, coder.held, coder.place == -1};
            marks[job.first_end + pass] = mark;
        }
    }
}
