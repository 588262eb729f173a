// The MQ encoder (T.800, C.2).

#include "codec/mq/contexts.cl"

#define DECODES false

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

INLINE void catch_up(Coder* coder) {
    UNROLLED_NEVER while (coder->held >= BYTE_IS_DUE) write_byte(coder);
}

// A decision shifts by 15 at most, and two uniform ones before it by two each.
INLINE bool is_ready(const Coder* coder) {
    return coder->held <= 63 - 15 - 4;
}

INLINE void make_ready(Coder* coder) {
    if (!is_ready(coder)) catch_up(coder);
}

INLINE Step encode_step(Coder* coder, uint estimate, bool is_unlikely) {
    const uint rest = coder->interval - estimate;
    const bool is_low = is_unlikely != (rest < estimate);
    const uint interval = is_low ? estimate : rest, shift = clz(interval) - 16;
    coder->interval = interval << shift;
    coder->low = (coder->low + (is_low ? 0 : estimate)) << shift;
    coder->held += shift;
    const Step step = {is_unlikely, interval < 0x8000};
    return step;
}

INLINE bool code(Coder* coder, uint* state, bool decision) {
    const ulong successors = successors_of(coder->contexts, *state);
    *state = state_after(*state, successors, encode_step(coder, *state >> 16, (*state & 1) != decision));
    return decision;
}

INLINE bool code_uniform(Coder* coder, bool decision) {
    return encode_step(coder, uniform_estimate, decision).is_unlikely;
}

INLINE bool skip_runs(Coder* coder) {
    const uint state = *state_of(coder->contexts, run_context), estimates = 4 * (state >> 16);
    if ((state & 1) != 0 || coder->interval < 0x8000 + estimates) return false;
    coder->interval -= estimates;
    coder->low += estimates;
    return true;
}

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
