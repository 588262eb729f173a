// The MQ encoder (T.800, C.2). A work-item turns a block's bit-planes into bytes.

#include "codec/mq/contexts.cl"

typedef struct {
    Contexts contexts;
    uint interval;          // A.
    ulong low;              // C. Bytes wait in it for the next cell.
    uint held;              // The place of its carry.
    uint last_byte;         // A carry may still reach it.
    __global uchar* bytes;  // Of the codeword.
    uint place;             // Of the last byte: -1 before the first.
    uint room;
} Coder;

// A byte is due when so many bits are held: its own, three that keep a carry small, and the interval's.
#define BYTE_IS_DUE 27

// Bytes beyond the room are only counted.
INLINE void store_last_byte(Coder* coder) {
    if (coder->place < coder->room) coder->bytes[coder->place] = coder->last_byte;
    ++coder->place;
}

// After 0xFF a byte takes seven bits, and the carry as its eighth.
INLINE void write_byte(Coder* coder) {
    const uint carry = coder->last_byte == 0xFF ? 0 : coder->low >> coder->held;
    coder->last_byte += carry;
    store_last_byte(coder);
    const uint width = coder->last_byte == 0xFF ? 7 : 8;
    coder->held -= width;
    coder->last_byte = (uint)(coder->low >> coder->held) - (carry << width);
    coder->low &= ~(~0ul << coder->held);
}

INLINE void write_due_bytes(Coder* coder) {
    UNROLLED_NEVER while (coder->held >= BYTE_IS_DUE) write_byte(coder);
}

INLINE void begin_cell(Coder* coder) {
    write_due_bytes(coder);
}

INLINE uint code(Coder* coder, uint context, uint decision) {
    STATES uint* slot = state_of(coder->contexts, context);
    const uint state = *slot, estimate = state >> 16, rest = coder->interval - estimate;
    const uint2 successors = successors_of(coder->contexts, state);
    const bool is_unlikely = (state & 1) != decision, is_low = is_unlikely != (rest < estimate);
    const uint interval = is_low ? estimate : rest, shift = clz(interval) - 16;
    *slot = interval >= 0x8000 ? state : is_unlikely ? successors.y : successors.x;
    coder->interval = interval << shift;
    coder->low = (coder->low + (is_low ? 0 : estimate)) << shift;
    coder->held += shift;
    if (coder->held > 47) write_due_bytes(coder);
    return decision;
}

#define DECODES false
#include "codec/mq/passes.cl"

INLINE void begin_codeword(Coder* coder, __global uchar* bytes, uint room) {
    coder->interval = 0x8000;
    coder->low = 0;
    coder->held = 15;
    coder->last_byte = 0;
    coder->bytes = bytes;
    coder->place = -1;
    coder->room = room;
}

// Returns the bits that the byte took.
INLINE int force_byte(Coder* coder) {
    coder->low <<= BYTE_IS_DUE - coder->held;
    coder->held = BYTE_IS_DUE;
    write_byte(coder);
    return BYTE_IS_DUE - coder->held;
}

// Returns the codeword's length (T.800, C.2.9, D.4.2 and D.6).
INLINE uint end_codeword(Coder* coder, bool is_raw, bool is_predictable) {
    if (is_raw || is_predictable) {
        if (is_raw) coder->low |= 0x2AAA;
        for (int bits = coder->held - 15; bits > 0 || (is_raw && is_predictable && coder->last_byte == 0xFF);)
            bits -= force_byte(coder);
    } else {
        const ulong ones = coder->low | 0xFFFF;
        coder->low = ones < coder->low + coder->interval ? ones : ones - 0x8000;
        force_byte(coder);
        force_byte(coder);
    }
    if (coder->last_byte != 0xFF) store_last_byte(coder);
    return coder->place;
}

// Work-group n takes the jobs from `first_jobs[n]` up to the next group's. Only terminated passes get their lengths.
TEAM_KERNEL void encode_passes(__global const struct MqTables* restrict tables,
                               __global const struct MqEncodeJob* restrict jobs,
                               __global const uint* restrict first_jobs, uint measures, __global CellState* scratch,
                               __global uchar* restrict bytes, __global struct MqPassEnd* restrict ends,
                               __global struct MqPassMark* restrict marks) {
    DECLARE_CONTEXTS(contexts, tables);
    const uint index = first_jobs[get_group_id(0)] + get_local_id(0);
    if (index >= first_jobs[get_group_id(0) + 1]) return;
    const struct MqEncodeJob job = jobs[index];
    Walk walk = walk_of(&job.block, scratch, contexts);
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
        code_whole_pass(&coder, &walk, job.block.style, pass);
        write_due_bytes(&coder);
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
