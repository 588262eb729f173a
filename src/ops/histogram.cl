// Integers are sorted into bins exactly, by `numbers`: the first, and how many there are.
// Floats go by `values`: the least, the greatest, and the bins in a span of 2.
// With BINS_HOLD_ALL_BYTES a sample is its own bin, and all bins are in local memory.

#include "ops/work_type.cl"

INLINE uint bin_of(WORK sample, uint bins, long2 numbers, float3 values) {
#if IS_EXACT
    const long above_first = sample - numbers.s0;
    if (above_first < 0 || above_first >= numbers.s1) return bins;
    return sizeof(WORK) == 4 ? (uint)above_first * bins / (uint)numbers.s1
                             : (ulong)above_first * bins / (ulong)numbers.s1;
#else
    if (!(sample >= values.s0 && sample <= values.s1)) return bins;
    // Halves, since the whole span may be too large for a float.
    return min((uint)((0.5f * sample - 0.5f * values.s0) * values.s2), bins - 1);
#endif
}

PIXEL_KERNEL void count_samples(Position at, INPUT(picture), COUNTS(counts), uint bins, long2 numbers, float3 values) {
    const WORK4 pixel = read_work(picture, at.x, at.y);
    const WORK samples[4] = {pixel.x, pixel.y, pixel.z, pixel.w};
    UNROLLED for (int c = 0; c < 4; ++c) {
#if BINS_HOLD_ALL_BYTES
        if (c < components_of(picture)) atomic_inc(counts->words + 256 * c + samples[c]);
#else
        const uint bin = bin_of(samples[c], bins, numbers, values);
        if (c < components_of(picture) && bin < bins) count_add(counts, (at.plane + c) * bins + bin);
#endif
    }
}
