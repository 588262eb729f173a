// Sums, ranges and counts. Each goes from a work-item through its group's local words to global 64-bit counters that
// start at zero. All of it is integer arithmetic, so the order of the work leaves no trace.
//
// Defines: LOCAL_BINS, the most bins that are counted in local memory.

#include "image/kernel/access.h"

#define SUM(name) PixelSum* name
#define RANGE(name) PixelRange* name
#define INT_RANGE(name) PixelRange* name
#define COUNTS(name) PixelCounts* name

#define PW_EACH_WORD(i, count)                                                        \
    for (uint i = get_local_id(1) * get_local_size(0) + get_local_id(0); i < (count); \
         i += get_local_size(0) * get_local_size(1))

// A counter is two words, low first, since 64-bit atomics are an extension.
INLINE void pw_add_to_counter(__global uint* counter, long amount) {
    if (amount == 0) return;
    const uint low = amount, high = (uint)(amount >> 32) + (atomic_add(counter, low) > ~low);
    if (high != 0) atomic_add(counter + 1, high);
}

// Neighbouring floats mostly fall on one limb, which is kept in a register. The others are in memory, and are not even
// cleared until they are needed.
typedef struct {
    long4 whole;
    long pending[4];
    int pending_limb[4];
    long* limbs;
    bool has_limbs;
    float units_in_one[4];  // Of the pending limb, or 0 where no float holds that.
} PixelSum;

INLINE void pw_set_pending_aside(PixelSum* sum, int c) {
    if (sum->pending[c] == 0) return;
    if (!sum->has_limbs) UNROLLED_NEVER for (int limb = 0; limb < 4 * sum_limbs; ++limb) sum->limbs[limb] = 0;
    sum->has_limbs = true;
    sum->limbs[c * sum_limbs + sum->pending_limb[c]] += sum->pending[c];
    sum->pending[c] = 0;
}

INLINE void pw_add_float(PixelSum* sum, int c, float value) {
    // The usual case: a float on the pending limb is a whole number of its units.
    const float units = value * sum->units_in_one[c];
    if (fabs(units) >= 0x1p23f && fabs(units) < 0x1p39f) {
        sum->pending[c] += (long)units;
        return;
    }
    if (value == 0) return;
    const uint bits = as_uint(value), exponent = bits >> 23 & 255, fraction = bits & 0x7FFFFF;
    const int special_limb = fraction != 0 ? nan_limb : bits >> 31 ? minus_infinity_limb : plus_infinity_limb;
    const int limb = exponent == 255 ? special_limb : exponent / 16;
    if (limb != sum->pending_limb[c]) pw_set_pending_aside(sum, c);
    sum->pending_limb[c] = limb;
    sum->units_in_one[c] = limb >= 2 && limb < whole_limb ? as_float((127 + 150 - 16 * limb) << 23) : 0;
    // In units of 2^-150. A limb of what is not finite only has to be other than zero.
    const int magnitude = exponent == 0 ? 2 * fraction : 0x800000 | fraction;
    sum->pending[c] += (long)(value < 0 ? -magnitude : magnitude) * (1 << exponent % 16);
}

INLINE void pw_add_floats(PixelSum* sum, float4 values) {
    pw_add_float(sum, 0, values.x);
    pw_add_float(sum, 1, values.y);
    pw_add_float(sum, 2, values.z);
    pw_add_float(sum, 3, values.w);
}

#define sum_add(sum, values) pw_add_floats(sum, (float4)(values))
#define sum_add_long(sum, numbers) ((sum)->whole += (long4)(numbers))
#define sum_add_int(sum, numbers) ((sum)->whole += convert_long4((int4)(numbers)))

INLINE void pw_share_limb(__local uint* words, int limb, long amount) {
    if (amount == 0) return;
    UNROLLED for (int part = 0; part < limb_parts; ++part) {
        const long rest = amount >> part * limb_part_bits;
        const uint bits = part == limb_parts - 1 ? (uint)rest : low_bits(rest, limb_part_bits);
        if (bits != 0) atomic_add(words + limb * limb_parts + part, bits);
    }
}

INLINE void pw_share_sum(const PixelSum* sum, __local uint* words) {
    const long wholes[4] = {sum->whole.x, sum->whole.y, sum->whole.z, sum->whole.w};
    UNROLLED for (int c = 0; c < 4; ++c) {
        pw_share_limb(words, c * sum_limbs + whole_limb, wholes[c]);
        pw_share_limb(words, c * sum_limbs + sum->pending_limb[c], sum->pending[c]);
    }
    if (!sum->has_limbs) return;
    UNROLLED_NEVER for (int limb = 0; limb < 4 * sum_limbs; ++limb) pw_share_limb(words, limb, sum->limbs[limb]);
}

// Keys are ordered as their values are. The least is kept inverted, so that both only grow from zero.
typedef struct {
    uint4 inverted_least, greatest;
} PixelRange;

INLINE void pw_widen(PixelRange* range, uint4 keys, uint4 wanted) {
    range->inverted_least = max(range->inverted_least, ~keys & wanted);
    range->greatest = max(range->greatest, keys & wanted);
}

INLINE void pw_widen_by_floats(PixelRange* range, float4 values) {
    const int4 bits = as_int4(values);
    pw_widen(range, as_uint4(bits ^ (bits >> 31 | INT_MIN)), as_uint4(values == values));
}

#define range_add(range, values) pw_widen_by_floats(range, (float4)(values))
#define range_add_int(range, numbers) pw_widen(range, as_uint4((int4)(numbers) ^ INT_MIN), (uint4)UINT_MAX)

INLINE void pw_share_range(const PixelRange* range, __local uint* words) {
    const uint8 both = (uint8)(range->inverted_least, range->greatest);
    const uint keys[range_counters] = {both.s0, both.s1, both.s2, both.s3, both.s4, both.s5, both.s6, both.s7};
    UNROLLED for (int i = 0; i < range_counters; ++i) atomic_max(words + i, keys[i]);
}

typedef struct {
    __local uint* words;
    __global uint* counters;
    uint bins;
} PixelCounts;

// A bin that does not exist is not counted.
INLINE void count_add(PixelCounts* counts, uint bin) {
    if (bin >= counts->bins) return;
    if (counts->bins <= LOCAL_BINS) {
        atomic_inc(counts->words + bin);
    } else {
        pw_add_to_counter(counts->counters + 2 * bin, 1);
    }
}

// For amounts that a group's words may not hold. Each call goes to global memory, so it suits few and large ones.
INLINE void count_add_long(PixelCounts* counts, uint bin, long amount) {
    if (bin < counts->bins) pw_add_to_counter(counts->counters + 2 * bin, amount);
}

INLINE void pw_clear_words(__local uint* words, uint count) {
    PW_EACH_WORD(i, count) words[i] = 0;
}

INLINE void pw_publish_amounts(__global uint* counters, __local const uint* words, uint count) {
    PW_EACH_WORD(i, count) pw_add_to_counter(counters + 2 * i, (int)words[i]);
}

INLINE void pw_publish_keys(__global uint* counters, __local const uint* words) {
    PW_EACH_WORD(i, range_counters) atomic_max(counters + 2 * i, words[i]);
}
