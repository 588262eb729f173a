// The MQ decoder (T.800, C.3). A work-item turns a block's bytes into bit-planes.

#include "codec/mq/contexts.cl"

typedef struct {
    Contexts contexts;
    uint interval;  // A, in the high half.
    ulong value;    // C, in the top 16 bits, and then the bits that were read ahead.
    int ahead;      // How many those are.
    __global const uchar* bytes;
    __global const uchar* next;
    __global const struct MqRun* run;
    uint left, runs_after, last_byte;
} Coder;

INLINE void open_run(Coder* coder, __global const struct MqRun* run) {
    coder->run = run;
    coder->next = coder->bytes + run->offset;
    coder->left = run->length;
    coder->runs_after = run->runs_after;
}

// Ones follow a codeword's end, and any marker in it.
INLINE void read_ahead(Coder* coder) {
    UNROLLED_NEVER while (coder->ahead <= 40) {
        if (coder->left == 0 && coder->runs_after != 0) open_run(coder, coder->run + 1);
        const uint byte = coder->left != 0 ? *coder->next : 0xFF;
        const bool follows_ff = coder->last_byte == 0xFF, has_ended = coder->left == 0 || (follows_ff && byte > 0x8F);
        coder->last_byte = has_ended ? 0xFF : byte;
        coder->ahead += follows_ff && !has_ended ? 7 : 8;
        coder->value += (ulong)coder->last_byte << (48 - coder->ahead);
        coder->next += !has_ended;
        coder->left -= !has_ended;
    }
}

INLINE void begin_codeword(Coder* coder, __global const struct MqRun* run) {
    open_run(coder, run);
    coder->interval = 0x80000000;
    coder->value = 0;
    coder->ahead = -15;
    coder->last_byte = 0;
}

INLINE void begin_cell(Coder* coder) {
    read_ahead(coder);
}

INLINE uint code(Coder* coder, uint context, uint unknown) {
    STATES uint* slot = state_of(coder->contexts, context);
    const uint state = *slot, estimate = estimate_of(state), rest = coder->interval - estimate;
    const uint2 successors = successors_of(coder->contexts, state);
    const bool is_low = (uint)(coder->value >> 32) < estimate, is_unlikely = is_low != (rest < estimate);
    const uint interval = is_low ? estimate : rest, shift = clz(interval);
    *slot = (int)interval < 0 ? state : is_unlikely ? successors.y : successors.x;
    coder->interval = interval << shift;
    coder->value = (coder->value - upsample(is_low ? 0 : estimate, 0u)) << shift;
    coder->ahead -= shift;
    if (coder->ahead < 0) read_ahead(coder);
    return (state & 1) ^ is_unlikely;
}

#define DECODES true
#include "codec/mq/passes.cl"

// Whether a block's last codeword may lack its termination.
INLINE bool is_cut(const struct MqDecodeJob* job) {
    const uint last = job->passes - 1;
    return !is_terminated_pass(job->block.style, last) && (job->lowest_plane > 0 || last % 3 != cleanup_pass);
}

// Work-group n takes the jobs from `first_jobs[n]` up to the next group's.
TEAM_KERNEL void decode_passes(__global const struct MqTables* restrict tables,
                               __global const struct MqDecodeJob* restrict jobs,
                               __global const uint* restrict first_jobs, __global const struct MqRun* restrict runs,
                               __global const uchar* restrict bytes, __global CellState* scratch,
                               __global uint* restrict fault) {
    DECLARE_CONTEXTS(contexts, tables);
    const uint index = first_jobs[get_group_id(0)] + get_local_id(0);
    if (index >= first_jobs[get_group_id(0) + 1]) return;
    const struct MqDecodeJob job = jobs[index];
    const Walk walk = walk_of(&job.block, scratch, contexts);
    // The states, and the first plane.
    for (__global ulong* word = (__global ulong*)walk.cells.bordered; (__global ushort*)word < plane_at(&walk.cells, 1);
         ++word) {
        *word = 0;
    }

    Coder coder = {.contexts = contexts, .bytes = bytes};
    uint end_pass = 0;
    for (uint pass = 0; pass < job.passes; ++pass) {
        if (pass == end_pass) {
            begin_codeword(&coder, pass == 0 ? runs + job.first_run : coder.run + coder.runs_after + 1);
            end_pass = coder.run->end_pass;
        }
        if (code_whole_pass(&coder, &walk, job.block.style, pass)) continue;
        // OpenJPEG now and then cuts a codeword a byte too early, which spoils only the last few decisions.
        const bool ran_out = coder.left == 0 && coder.runs_after == 0 && end_pass == job.passes;
        if (!ran_out || !is_cut(&job)) atomic_max(fault, index + 1);
    }
}
