// The MQ encoder (T.800, C.2), for eight symbols at a time.
//
// C is wider than the standard's register, so that bytes can wait in it until all lanes write theirs together:
//
//     63    carry_bit                        15              0
//     |  0  | carry |  bytes that are due, spacer |   fraction    |
//
// A carry may thus be resolved earlier than in figure C.9. The bytes then differ from it, but decode alike.

#include "codec/mq/contexts.cl"
#include "device/bytes.cl"

// A byte is due when the carry is this high: above its own bits, the three of the spacer, and the fraction.
#define BYTE_IS_DUE 27

typedef struct {
    Contexts contexts;
    uint a;
    ulong c;
    uint carry_bit;
    uint b;                 // The last byte, which a carry may still reach.
    uint bp;                // Its index in the segment: -1 before the first.
    __global uchar* bytes;  // Of the segment.
    uint capacity;
} MqEncoder;

// INITENC, C.2.8.
INLINE void begin_segment(MqEncoder* mq, __global uchar* bytes, uint capacity) {
    mq->a = 0x8000;
    mq->c = 0;
    mq->carry_bit = 15;
    mq->b = 0;
    mq->bp = -1;
    mq->bytes = bytes;
    mq->capacity = capacity;
}

INLINE void store_last_byte(MqEncoder* mq) {
    if (mq->bp < mq->capacity) mq->bytes[mq->bp] = mq->b;
    ++mq->bp;
}

// BYTEOUT, C.2.7. After 0xFF a byte takes seven bits, and the carry as its eighth.
INLINE void byte_out(MqEncoder* mq) {
    const uint carry = mq->b == 0xFF ? 0 : mq->c >> mq->carry_bit;
    ASSERT(carry <= 1);
    mq->b += carry;
    store_last_byte(mq);
    const uint width = mq->b == 0xFF ? 7 : 8;
    mq->carry_bit -= width;
    mq->b = (uint)(mq->c >> mq->carry_bit) - (carry << width);
    mq->c &= ~(~0ul << mq->carry_bit);
}

INLINE void write_due_bytes(MqEncoder* mq) {
    UNROLLED_NEVER while (mq->carry_bit >= BYTE_IS_DUE) byte_out(mq);
}

// What a decision does to C.
typedef struct {
    uint addend, shift;
} CodeStep;

// CODEMPS, CODELPS and RENORME, C.2.4 to C.2.6, but for C. The lower sub-interval has the size Qe, and is the LPS's
// unless the conditional exchange gives it to the MPS.
INLINE CodeStep narrow_interval(MqEncoder* mq, uint* state, uint symbol) {
    ASSERT(mq->a >= 0x8000 && mq->a <= 0xFFFF);
    const ulong successors = successors_of(mq->contexts, *state);
    const uint qe = qe_of(*state), upper = mq->a - qe;
    const bool is_lps = ((*state ^ symbol) & state_mps_bit) != 0, takes_lower = is_lps != (upper < qe);
    const uint a = takes_lower ? qe : upper;
    const CodeStep step = {takes_lower ? 0 : qe, leading_zeros(a) - 16};
    mq->a = a << step.shift;
    const Outcome outcome = {is_lps, a < 0x8000};
    *state = state_after(*state, successors, outcome);
    return step;
}

INLINE void take_step(MqEncoder* mq, CodeStep step) {
    ASSERT(mq->carry_bit + step.shift <= 63);
    mq->c = shifted_up(mq->c + step.addend, step.shift);
    mq->carry_bit += step.shift;
}

INLINE void take_step_with_care(MqEncoder* mq, CodeStep step) {
    if (mq->carry_bit + step.shift > 63) write_due_bytes(mq);
    take_step(mq, step);
}

#if LANES == 1

INLINE void encode_symbols(MqEncoder* mq, uint2 symbols) {
    ulong left = as_ulong(symbols);
    UNROLLED for (uint i = 0; i < 8; ++i, left >>= 8)
        take_step_with_care(mq, narrow_interval(mq, state_of(mq->contexts, (left & 0xFF) / 2), left));
    write_due_bytes(mq);
}

#else

INLINE TEAM_MEMORY uint* state_of_symbol(const MqEncoder* mq, uint2 labels, uint index) {
    return state_of(mq->contexts, byte_of(index < 4 ? labels.x : labels.y, index % 4));
}

INLINE uint symbol_in_low_byte(uint2 symbols, uint index) {
    return (index < 4 ? symbols.x : symbols.y) >> index % 4 * 8;
}

// The same for a GPU, where a branch or a load in the serial chain costs more than all the arithmetic.
INLINE void encode_symbols(MqEncoder* mq, uint2 symbols) {
    const uint2 labels = symbols >> (uint2)1 & (uint2)0x7F7F7F7F;
    CodeStep steps[8];
    TEAM_MEMORY uint* own = state_of_symbol(mq, labels, 0);
    uint all_shifts = 0, state = *own;
    UNROLLED for (uint i = 0; i < 8; ++i) {
        // The next state is loaded before this one is stored.
        TEAM_MEMORY uint* next = state_of_symbol(mq, labels, min(i + 1, 7u));
        const uint next_state = *next;
        steps[i] = narrow_interval(mq, &state, symbol_in_low_byte(symbols, i));
        *own = state;
        state = next == own ? state : next_state;
        own = next;
        all_shifts += steps[i].shift;
    }
    if (mq->carry_bit + all_shifts <= 63) {
        UNROLLED for (uint i = 0; i < 8; ++i) take_step(mq, steps[i]);
    } else {
        UNROLLED for (uint i = 0; i < 8; ++i) take_step_with_care(mq, steps[i]);
    }
    write_due_bytes(mq);
}

#endif

// Returns the bits that the byte took.
INLINE int force_byte(MqEncoder* mq) {
    mq->c <<= BYTE_IS_DUE - mq->carry_bit;
    mq->carry_bit = BYTE_IS_DUE;
    byte_out(mq);
    return BYTE_IS_DUE - mq->carry_bit;
}

// FLUSH, C.2.9; or the terminations of D.4.2 and D.6. Returns the segment's length.
INLINE uint end_segment(MqEncoder* mq, bool is_raw, bool is_predictable) {
    if (is_raw || is_predictable) {
        if (is_raw) mq->c |= 0x2AAA;
        for (int bits = mq->carry_bit - 15; bits > 0 || (is_raw && is_predictable && mq->b == 0xFF);)
            bits -= force_byte(mq);
    } else {
        const ulong ones = mq->c | 0xFFFF;
        mq->c = ones < mq->c + mq->a ? ones : ones - 0x8000;
        force_byte(mq);
        force_byte(mq);
    }
    if (mq->b != 0xFF) store_last_byte(mq);
    return mq->bp;
}
