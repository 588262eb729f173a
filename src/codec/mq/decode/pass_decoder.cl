// A work-item turns a block's bytes into bit-planes.

#include "codec/mq/decode/passes.cl"

// Whether a block's last segment may lack its termination.
INLINE bool is_truncated(const struct MqBlock* block, const struct MqDecodeJob* job) {
    const uint last = job->passes - 1;
    return !is_terminated_pass(block->style, last) && (job->lowest_plane > 0 || last % 3 != cleanup_pass);
}

// Returns whether all segmentation symbols are right.
INLINE bool decode_block(Contexts contexts, const struct MqBlock* block, const struct MqDecodeJob* job, Cells cells,
                         __global const struct MqRun* restrict runs, __global const uchar* restrict bytes) {
    clear_cells(&cells);
    Scan scan = {cells, block->width, block->height, block->orientation, block->style, .stripes_to_clean = ~0u};
    MqDecoder mq = {.contexts = with_address_in_register(contexts, block->orientation), .bytes = bytes};
    uint end_pass = 0;
    bool is_valid = true;
    for (uint pass = 0; pass < job->passes; ++pass) {
        if (pass == end_pass) {
            begin_segment(&mq, pass == 0 ? runs + job->first_run : mq.run + mq.runs_after + 1);
            end_pass = mq.run->end_pass;
        }
        if (decode_pass(&mq, &scan, pass)) continue;
        // OpenJPEG now and then truncates a segment a byte too early, which spoils only the last few decisions.
        const bool ran_out = mq.left == 0 && mq.runs_after == 0 && end_pass == job->passes;
        is_valid &= ran_out && is_truncated(block, job);
    }
    return is_valid;
}
