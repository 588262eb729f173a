// The MQ decoder (T.800, C.3).

#include "codec/mq/contexts.cl"

#define DECODES true

typedef struct {
    Contexts contexts;
    uint interval;  // A, in the high half.
    ulong value;    // C, in the top 16 bits, and then the bits that were read ahead.
    int ahead;      // How many those are.
    __global const uchar* bytes;
    __global const struct MqRun* run;
    __global const uchar* next;
    uint left, runs_after;
    bool follows_ff;
    uint2 words;  // The two around `next`, loaded well before they are needed.
} Coder;

INLINE void open_run(Coder* coder, __global const struct MqRun* run) {
    coder->run = run;
    coder->next = coder->bytes + (run->length != 0 ? run->offset : 0);
    coder->left = run->length;
    coder->runs_after = run->runs_after;
}

INLINE void load_words(Coder* coder) {
    __global const uint* first = (__global const uint*)(coder->next - (size_t)coder->next % 4);
    coder->words = (uint2)(first[0], first[1]);
}

// Ones follow a codeword's end, and any marker in it.
INLINE void read_bytes(Coder* coder) {
    UNROLLED_NEVER while (coder->ahead <= 40) {
        if (coder->left == 0 && coder->runs_after != 0) open_run(coder, coder->run + 1);
        uint byte = coder->left != 0 ? *coder->next : 0xFF;
        const bool has_ended = coder->left == 0 || (coder->follows_ff && byte > 0x8F);
        if (has_ended) byte = 0xFF;
        coder->ahead += coder->follows_ff && !has_ended ? 7 : 8;
        coder->value += (ulong)byte << (48 - coder->ahead);
        coder->follows_ff = byte == 0xFF;
        coder->next += !has_ended;
        coder->left -= !has_ended;
    }
}

// Mostly, up to four bytes can be taken at once.
INLINE void catch_up(Coder* coder) {
    if (coder->ahead > 32) return;
    const uint count = min((48u - coder->ahead) / 8, 4u);
    const uint word = funnel(coder->words.x, coder->words.y, 8 * (size_t)coder->next);
    const uint taken = as_uint(as_uchar4(word).wzyx) >> (32 - 8 * count);
    const bool has_ff = (((taken & 0x7F7F7F7F) + 0x01010101) & taken & 0x80808080) != 0;
    if (has_ff || coder->follows_ff || coder->left < count) {
        read_bytes(coder);
    } else {
        coder->ahead += 8 * count;
        coder->value += (ulong)taken << (48 - coder->ahead);
        coder->next += count;
        coder->left -= count;
    }
    load_words(coder);
}

// Two uniform decisions, which shift by two at most, may come before the next one.
INLINE bool is_ready(const Coder* coder) {
    return coder->ahead >= 4;
}

INLINE void make_ready(Coder* coder) {
    if (is_ready(coder)) return;
    read_bytes(coder);
    load_words(coder);
}

INLINE void begin_codeword(Coder* coder, __global const struct MqRun* run) {
    open_run(coder, run);
    load_words(coder);
    coder->interval = 0x80000000;
    coder->value = 0;
    coder->ahead = -15;
    coder->follows_ff = false;
}

INLINE Step decode_step(Coder* coder, uint estimate) {
    const uint rest = coder->interval - estimate;
    const bool is_low = (uint)(coder->value >> 32) < estimate;
    const uint interval = is_low ? estimate : rest, shift = clz(interval);
    coder->interval = interval << shift;
    coder->value = upsample((uint)(coder->value >> 32) - (is_low ? 0 : estimate), (uint)coder->value) << shift;
    coder->ahead -= shift;
    const Step step = {is_low != (rest < estimate), (int)interval >= 0};
    return step;
}

INLINE bool code(Coder* coder, uint* state, bool unknown) {
    const uint before = *state;
    const ulong successors = successors_of(coder->contexts, before);
    const Step step = decode_step(coder, before & 0xFFFF0000);
    *state = state_after(before, successors, step);
    return (before & 1) != step.is_unlikely;
}

INLINE bool code_uniform(Coder* coder, bool unknown) {
    return decode_step(coder, uniform_estimate << 16).is_unlikely;
}

INLINE bool skip_runs(Coder* coder) {
    const uint state = *state_of(coder->contexts, run_context), estimate = state & 0xFFFF0000;
    if ((state & 1) != 0 || min(coder->interval - 0x80000000, (uint)(coder->value >> 32)) / 4 < estimate) return false;
    coder->interval -= 4 * estimate;
    coder->value -= upsample(4 * estimate, 0u);
    return true;
}
