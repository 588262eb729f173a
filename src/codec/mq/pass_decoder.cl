// A work-item turns a block's bytes into bit-planes.

#include "codec/mq/mq_reader.cl"
// After the coder, which it calls.
#include "codec/mq/passes.cl"

// Whether a block's last codeword may lack its termination.
INLINE bool is_cut(const struct MqDecodeJob* job) {
    const uint last = job->passes - 1;
    return !is_terminated_pass(job->block.style, last) && (job->lowest_plane > 0 || last % 3 != cleanup_pass);
}

// Returns whether all segmentation symbols are right.
INLINE bool decode_block(Contexts contexts, const struct MqDecodeJob* job, __global const struct MqRun* restrict runs,
                         __global const uchar* restrict bytes, __global CellState* scratch) {
    const Walk walk = walk_of(&job->block, scratch);
    // The states, and the first plane.
    for (__global ulong* word = (__global ulong*)walk.cells.bordered; (__global ushort*)word < plane_at(&walk.cells, 1);
         ++word) {
        *word = 0;
    }

    Coder coder = {.contexts = contexts, .bytes = bytes};
    uint end_pass = 0;
    bool is_valid = true;
    for (uint pass = 0; pass < job->passes; ++pass) {
        if (pass == end_pass) {
            begin_codeword(&coder, pass == 0 ? runs + job->first_run : coder.run + coder.runs_after + 1);
            end_pass = coder.run->end_pass;
        }
        if (code_pass(&coder, &walk, pass)) continue;
        // OpenJPEG now and then cuts a codeword a byte too early, which spoils only the last few decisions.
        const bool ran_out = coder.left == 0 && coder.runs_after == 0 && end_pass == job->passes;
        is_valid &= ran_out && is_cut(job);
    }
    return is_valid;
}
