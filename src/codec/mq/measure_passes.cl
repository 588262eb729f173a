// Finds what each pass of a coded block costs and gains. A team takes a block.

#include "codec/mq/cells.cl"

// The fewest bytes that, with the ones that a decoder puts after them, lie in the interval that the pass left.
INLINE uint shortest_length(struct MqPassMark mark, __global const uchar* bytes, uint codeword_end) {
    uint length = mark.length;
    if (length >= codeword_end) return codeword_end;
    // In 256ths of the interval's unit, since the last byte may reach below that.
    int place = mark.held + 8;
    uint byte = mark.is_empty ? 0 : bytes[length - 1];
    long below_low = (long)(mark.low << 8) - ((long)byte << place);
    for (; length < codeword_end; ++length) {
        const long above_low = (1l << place) - below_low;
        if (above_low > 0 && above_low <= (long)mark.interval << 8) return byte == 0xFF ? length - 1 : length;
        place -= byte == 0xFF ? 7 : 8;
        if (place < 0) break;
        byte = bytes[length];
        below_low -= (long)byte << place;
    }
    return codeword_end;
}

// Gains are summed as integers, so that every device finds the same: a sample counts with eight bits below its plane.
#define FRACTION_BITS 8
#define ONE (1 << FRACTION_BITS)

INLINE int16 each_of(uint mask) {
    return (int16)mask >> (int16)(SAMPLE_PLACES) & (int16)1;
}

INLINE int sum_of(int16 values) {
    values.lo += values.hi;
    values.s0123 += values.s4567;
    return values.s0 + values.s1 + values.s2 + values.s3;
}

INLINE void add_gain(__local int* sum, int16 gains, uint samples) {
    if (samples == 0) return;
#if LANES == 1
    *sum += sum_of(gains & -each_of(samples));
#else
    atomic_add(sum, sum_of(gains & -each_of(samples)));
#endif
}

INLINE void add_gains(const struct MqEncodeJob* job, const Cells* cells, uint cell, __local int* sums) {
    const uint propagated = unpacked(plane_at(cells, job->planes)[cell]);
    uint older = 0;
    int16 window = 0;  // A plane's bit and those below it.
    for (int plane = -FRACTION_BITS; 3 * plane < job->passes; ++plane) {
        const uint lowest = plane + FRACTION_BITS;
        const uint bits = lowest < job->planes                             ? unpacked(plane_at(cells, lowest)[cell])
                          : lowest == job->planes && job->block.half_steps ? ALL_SAMPLES
                                                                           : 0;
        window = (window + window + each_of(bits)) & (int16)(2 * ONE - 1);
        if (plane < 0) continue;
        const bool is_exact = plane + 1 == job->planes && !job->block.half_steps;
        const int16 error = (window & (int16)(ONE - 1)) - (is_exact ? 0 : ONE / 2);
        const int16 error_before = window - each_of(older) * ONE, gains = error_before * error_before - error * error;
        const uint fresh = unpacked(plane_at(cells, plane)[cell]) & ~older;
        add_gain(sums + 3 * plane - 2, gains, fresh & propagated);
        add_gain(sums + 3 * plane - 1, gains, older);
        add_gain(sums + 3 * plane, gains, fresh & ~propagated);
        older |= fresh;
    }
}

GROUP_KERNEL void measure_passes(__global const struct MqEncodeJob* restrict jobs, __global CellState* restrict scratch,
                                 __global const uchar* restrict bytes, __global const struct MqPassMark* restrict marks,
                                 __global struct MqPassEnd* ends) {
    const struct MqEncodeJob job = jobs[team_index()];
    const Cells cells = cells_of(&job.block, scratch);
    const uint lane = get_local_id(0);
    __local int sums[3 * 64];
    for (uint pass = lane; pass < job.passes; pass += LANES) sums[pass] = 0;
    team_sync();
    for (uint cell = lane; cell < cells.columns * cells.stripes; cell += LANES) add_gains(&job, &cells, cell, sums);
    team_sync();

    ends += job.first_end;
    for (uint pass = lane; pass < job.passes; pass += LANES) {
        const int plane = job.planes - 1 - plane_of_pass(pass);
        // A power of two from its bits: Intel's CPU runtime cannot link ldexp in this loop.
        ends[pass].gain = (float)sums[pass] * as_float((127 + 2 * (plane - FRACTION_BITS)) << 23);
        uint last = pass;
        while (last + 1 < job.passes && !is_terminated_pass(job.block.style, last)) ++last;
        if (last == pass || ends[last].length > job.room) continue;
        ends[pass].length = shortest_length(marks[job.first_end + pass], bytes + job.bytes, ends[last].length);
    }
}
