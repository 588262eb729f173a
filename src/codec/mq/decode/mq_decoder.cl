// The MQ decoder (T.800, C.3).
//
// A and Qe lie in the high half of a word. C is wider than the standard's register, so that the lanes can fetch their
// bytes together, between cells:
//
//     63       48 47          48 - ct          0
//     |  Chigh   |  ct bits read ahead  |  0   |
//
// A decision needs ct >= 0, and may leave it as low as -15. The bits that are then missing are added later.

#include "codec/mq/contexts.cl"

#define MOST_SHIFT 15
#define MOST_UNIFORM_SHIFT 2
// The ct that is needed for a run, the two uniform decisions of its end, and a sign. A refill gives at least that.
#define BITS_FOR_RUN (MOST_SHIFT + 2 * MOST_UNIFORM_SHIFT)
#define MOST_CT 48

typedef struct {
    Contexts contexts;
    uint a;
    ulong c;
    int ct;
    __global const uchar* bytes;
    __global const struct MqRun* run;
    __global const uchar* bp;  // The next byte.
    uint left, runs_after;
    bool follows_ff;
    uint2 words;  // The two around `bp`, loaded well before they are needed.
} MqDecoder;

INLINE void open_run(MqDecoder* mq, __global const struct MqRun* run) {
    mq->run = run;
    mq->bp = mq->bytes + (run->length != 0 ? run->offset : 0);
    mq->left = run->length;
    mq->runs_after = run->runs_after;
}

INLINE void load_words(MqDecoder* mq) {
    __global const uint* first = (__global const uint*)(mq->bp - (size_t)mq->bp % 4);
    mq->words = (uint2)(first[0], first[1]);
}

// INITDEC, C.3.5, but for its bytes.
INLINE void begin_segment(MqDecoder* mq, __global const struct MqRun* run) {
    open_run(mq, run);
    load_words(mq);
    mq->a = 0x80000000;
    mq->c = 0;
    mq->ct = -MOST_SHIFT;
    mq->follows_ff = false;
}

// BYTEIN, C.3.4. Ones follow a segment's end, and any marker in it.
INLINE void byte_in(MqDecoder* mq) {
    if (mq->left == 0 && mq->runs_after != 0) open_run(mq, mq->run + 1);
    uint byte = mq->left != 0 ? *mq->bp : 0xFF;
    const bool has_ended = mq->left == 0 || (mq->follows_ff && byte > 0x8F);
    if (has_ended) byte = 0xFF;
    mq->ct += mq->follows_ff && !has_ended ? 7 : 8;
    mq->c += (ulong)byte << (MOST_CT - mq->ct);
    mq->follows_ff = byte == 0xFF;
    mq->bp += !has_ended;
    mq->left -= !has_ended;
}

// The same for up to four bytes of a big-endian word, as far as its first 0xFF.
INLINE void word_in(MqDecoder* mq, uint word) {
    const uint ff_marks = ((word & 0x7F7F7F7F) + 0x01010101) & word & 0x80808080;
    const uint bits = min(leading_zeros(ff_marks | 0x80) + 8, (MOST_CT - mq->ct) & ~7u);
    const uint taken = word >> (32 - bits);
    mq->ct += bits - mq->follows_ff;
    mq->c += (ulong)taken << (MOST_CT - mq->ct);
    mq->follows_ff = (taken & 0xFF) == 0xFF;
    mq->bp += bits / 8;
    mq->left -= bits / 8;
}

INLINE void refill(MqDecoder* mq) {
    if (mq->ct > MOST_CT - 8) return;
    UNROLLED_NEVER do {
        const uint word = as_uint(as_uchar4(funnel(mq->words.x, mq->words.y, 8 * (size_t)mq->bp)).wzyx);
        if (mq->left >= 4 && !(mq->follows_ff && word >= 0x90000000)) {
            word_in(mq, word);
        } else {
            UNROLLED_NEVER while (mq->ct <= MOST_CT - 8) byte_in(mq);
        }
        load_words(mq);
    }
    while (mq->ct < BITS_FOR_RUN)
        ;
}

// Takes Qe from Chigh, unless Chigh is smaller. A CPU is quicker with the whole of C, and a GPU with half of it.
INLINE bool try_subtract(ulong* c, uint qe) {
#ifdef TEAM_SOLO
    const bool is_smaller = *c < upsample(qe, 0u);
    *c = is_smaller ? *c : *c - upsample(qe, 0u);
#else
    const uint high = *c >> 32;
    const bool is_smaller = high < qe;
    *c = upsample(is_smaller ? high : high - qe, (uint)*c);
#endif
    return !is_smaller;
}

// DECODE and RENORMD, C.3.2 and C.3.3. The lower sub-interval has the size Qe, and is the LPS's unless the conditional
// exchange gives it to the MPS.
INLINE Outcome narrow_interval(MqDecoder* mq, uint qe) {
    ASSERT(mq->a >= 0x80000000 && mq->ct >= 0 && mq->ct <= MOST_CT);
    const uint upper = mq->a - qe;
    const bool is_lower = !try_subtract(&mq->c, qe);
    const uint a = is_lower ? qe : upper, shift = leading_zeros(a);
    mq->a = a << shift;
    mq->c = shifted_up(mq->c, shift);
    mq->ct -= shift;
    const Outcome outcome = {is_lower != (upper < qe), a < 0x80000000};
    return outcome;
}

INLINE uint high_qe_of(uint state) {
    return qe_of(state) << 16;
}

// Returns the decision, inverted if the lowest bit of `xor_bit` is set, and adapts the state.
INLINE bool decode(MqDecoder* mq, uint* state, uint xor_bit) {
    const uint before = *state;
    const ulong successors = successors_of(mq->contexts, before);
    const Outcome outcome = narrow_interval(mq, high_qe_of(before));
    *state = state_after(before, successors, outcome);
    return mps_of(before ^ xor_bit) != outcome.is_lps;
}

INLINE bool decode_uniform(MqDecoder* mq) {
    return narrow_interval(mq, uniform_qe << 16).is_lps;
}

// Decodes four runs of zeros, if all are the MPS and none renormalises. Bits that C lacks yet could only raise it.
INLINE bool skip_four_runs(MqDecoder* mq) {
    const uint state = *state_of(mq->contexts, run_context), qe = high_qe_of(state);
    if (mps_of(state) || min(mq->a - 0x80000000, (uint)(mq->c >> 32)) / 4 < qe) return false;
    mq->a -= 4 * qe;
    mq->c -= upsample(4 * qe, 0u);
    return true;
}
