// The second half of decoding a cleanup pass, MagSgn, with a team for each block. A lane takes one quad of a row,
// and a prefix sum of the quads' lengths finds its bits. A row has up to SPANS spans of one quad for each lane.

#include "codec/ht/records.cl"
#include "device/team.cl"

// A ring in local memory holds the unstuffed bits: a span's worth, and a window more.
#define RING_WORDS 256

typedef struct {
    __local uint* ring;
    __global const uint* words;
    uint first_byte;  // Of the stream, in the first word.
    int length, next;
    uint before;  // The last word of the window before.
    uint filled_bits, used_bits;
} Unstuffer;

// Adds 128 bytes to the ring. One byte of 0xFF follows the stream's last.
INLINE void unstuff_window(Team team, Unstuffer* in) {
    const int position = in->next + 4 * team.lane, left = in->length - position;
    uint word = 0;
    if (left > 0) word = funnel(in->words[position / 4], in->words[position / 4 + 1], 8 * in->first_byte);
    if (left < 4) word = left < 0 ? 0 : low_bits(word, 8 * left) | 0xFFu << (8 * left);
    const uint bytes = clamp(left + 1, 0, 4);

    const uint previous = team_from_left(team, word);
    uint stuffed = magsgn_stuffing(word, team.lane == 0 ? in->before : previous);
    if (bytes < 4) stuffed = low_bits(stuffed, 8 * bytes);
    in->before = team_read(team, word, LANES - 1);
    word = without_bits(word, stuffed);

    const uint count = 8 * bytes - popcount(stuffed), end = team_scan(team, count);
    const uint start = in->filled_bits + end - count;
    in->ring[(in->filled_bits / 32 + 1 + team.lane) % RING_WORDS] = 0;
    team_sync();
    atomic_or(in->ring + start / 32 % RING_WORDS, word << (start % 32));
    atomic_or(in->ring + (start / 32 + 1) % RING_WORDS, word >> 1 >> (31 - start % 32));
    team_sync();
    in->filled_bits += team_read(team, end, LANES - 1);
    in->next += 4 * LANES;
}

INLINE uint bits_at(__local const uint* ring, uint position) {
    return funnel(ring[position / 32 % RING_WORDS], ring[(position / 32 + 1) % RING_WORDS], position);
}

INLINE uint4 read_values(Team team, Unstuffer* in, QuadShape shape) {
    const uint length = sum_of_bytes(shape.lengths), end = team_scan(team, length);
    const uint position = in->used_bits + end - length;
    in->used_bits += team_read(team, end, LANES - 1);
    while (in->filled_bits < in->used_bits && in->next <= in->length) unstuff_window(team, in);

    __local const uint* ring = in->ring;
    const uint starts = shape.lengths * 0x01010100;
    const uint first = bits_at(ring, position), third = bits_at(ring, position + byte_of(starts, 2));
#if INDEX_BITS == 16
    const uint second = first >> byte_of(shape.lengths, 0), fourth = third >> byte_of(shape.lengths, 2);
#else
    const uint second = bits_at(ring, position + byte_of(starts, 1)),
               fourth = bits_at(ring, position + byte_of(starts, 3));
#endif
    return (uint4)(value_of(shape, 0, first), value_of(shape, 1, second), value_of(shape, 2, third),
                   value_of(shape, 3, fourth));
}

// For each of this lane's quads, the bits of the four values that the quad below it has above it.
INLINE void gather_above(Team team, const uint2* bottoms, uint* above) {
    UNROLLED for (int span = 0; span < SPANS; ++span) {
        // The lanes at the ends pass on what lies beyond the other end.
        const uint before = span > 0 ? bottoms[span - 1].s1 : 0, after = span + 1 < SPANS ? bottoms[span + 1].s0 : 0;
        const uint left = team_read(team, team.lane == LANES - 1 ? before : bottoms[span].s1, team.lane - 1);
        const uint right = team_read(team, team.lane == 0 ? after : bottoms[span].s0, team.lane + 1);
        above[span] = left | bottoms[span].s0 | bottoms[span].s1 | right;
    }
}

TEAM_KERNEL void decode_team(__global const struct HtDecodeJob* restrict jobs, uint first_job,
                             __global const struct HtCleanup* restrict cleanups, __global const uchar* restrict bytes,
                             __global const ushort* restrict records, __global INDEX* restrict indices,
                             __global uint* restrict fault) {
    DECLARE_TEAM(team);
    __local uint ring[RING_WORDS];
    const uint index = first_job + team_index();
    const struct HtDecodeJob job = jobs[index];
    const struct HtCleanup cleanup = cleanups[index];
    const int pcup = read_pcup(bytes + cleanup.offset, cleanup);
    Unstuffer in = {ring, (__global const uint*)bytes + cleanup.offset / 4, cleanup.offset % 4, pcup};
    if (team.lane == 0) ring[0] = 0;

    const uint recorded_width = pcup < 0 ? 0 : job.width;
    records += 8 * job.records + team.lane;
    uint next_records[SPANS], above[SPANS] = {0};
    UNROLLED for (int span = 0; span < SPANS; ++span) {
        next_records[span] = 2 * (LANES * span + team.lane) < recorded_width ? records[LANES * span] : 0;
    }

    indices += job.indices + 2 * team.lane;
    bool corrupt = false;
    for (uint y = 0; y < job.height; y += 2, indices += 2L * job.row_step) {
        records += 8 * record_groups(&job);
        uint2 bottoms[SPANS] = {0};
        bool is_blank = true;
        UNROLLED for (int span = 0; span < SPANS; ++span) {
            const uint x = 2 * (LANES * span + team.lane), record = next_records[span];
            next_records[span] = x < recorded_width && y + 2 < job.height ? records[LANES * span] : 0;
            int4 decoded = 0;
            if (team_ballot(team, record != 0) != 0) {
                const QuadShape shape =
                    shape_of(record, exponent_of(above[span]), outside_pattern(&job, x, y), cleanup, &corrupt);
                const uint4 values = read_values(team, &in, shape);
                decoded = indices_of(shape, values, cleanup.plane, job.half_steps);
                bottoms[span] = values.odd;
                is_blank = false;
            }
            store_quad(indices + 2 * LANES * span, &job, x, y, decoded);
        }
        UNROLLED for (int span = 0; span < SPANS; ++span) above[span] = 0;
        if (!is_blank) gather_above(team, bottoms, above);
    }
    if (cleanup.length != 0 && (corrupt || pcup < 0 || in.used_bits > in.filled_bits)) {
        report_fault(fault, index);
    }
}
