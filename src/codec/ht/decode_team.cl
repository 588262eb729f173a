// The second half of decoding a cleanup pass, MagSgn, with a team for each block. A lane takes one quad of a row,
// and a prefix sum of the quads' lengths finds its bits. A row has up to SPANS spans of one quad for each lane.

#include "codec/ht/block_vectors.cl"
#include "codec/ht/quad_rows.cl"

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

// Returns where this lane's quad starts in the ring.
INLINE uint take_quad_bits(Team team, Unstuffer* in, QuadShape shape) {
    const uint length = sum_of_bytes(shape.lengths), end = team_scan(team, length);
    const uint position = in->used_bits + end - length;
    in->used_bits += team_read(team, end, LANES - 1);
    while (in->filled_bits < in->used_bits && in->next <= in->length) unstuff_window(team, in);
    return position;
}

// Gives its indices, and the MagSgn values of its bottom samples.
INLINE QuadRows read_quad(__local const uint* ring, uint position, QuadShape shape, IndexScale scale, uint2* bottom) {
    const uint starts = shape.lengths * 0x01010100;
    const uint first = bits_at(ring, position), third = bits_at(ring, position + byte_of(starts, 2));
#if INDEX_BITS == 16
    const uint second = first >> shape.lengths % 32, fourth = third >> (shape.lengths >> 16) % 32;
    const uint upper = values_of_row(shape, 0, low_halves(first, third));
    const uint lower = values_of_row(shape, 1, low_halves(second, fourth));
    *bottom = (uint2)(lower & 0xFFFF, lower >> 16);
    const QuadRows rows = {indices_of_row(shape, 0, upper, scale), indices_of_row(shape, 1, lower, scale)};
#else
    const uint second = bits_at(ring, position + byte_of(starts, 1)),
               fourth = bits_at(ring, position + byte_of(starts, 3));
    const uint2 upper = values_of_row(shape, 0, (uint2)(first, third));
    *bottom = values_of_row(shape, 1, (uint2)(second, fourth));
    const QuadRows rows = {indices_of_row(shape, 0, upper, scale), indices_of_row(shape, 1, *bottom, scale)};
#endif
    return rows;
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

// A row takes less time than a load, so the team fetches records into local memory: all of them, for most blocks.
#define FETCHED_GROUPS 128

INLINE void fetch_records(Team team, __local uint4* fetched, __global const uint4* records, uint groups) {
    team_sync();
    UNROLLED for (uint first = 0; first < FETCHED_GROUPS; first += LANES) {
        if (first + team.lane < groups) fetched[first + team.lane] = records[first + team.lane];
    }
    team_sync();
}

INLINE void clear_block(Team team, const struct HtDecodeJob* job, __global INDEX* indices) {
    const VectorPlace own = vector_place(team, job->width);
    for (uint y = own.y; y < job->height && own.x < job->width; y += own.step_rows)
        *(__global uint4*)(indices + job->indices + (long)y * job->row_step + own.x) = 0;
}

TEAM_KERNEL void decode_team(__global const struct HtDecodeJob* restrict jobs, uint first_job,
                             __global const struct HtCleanup* restrict cleanups, __global const uchar* restrict bytes,
                             __global const uint4* restrict records, __global INDEX* restrict indices,
                             __global uint* restrict fault) {
    DECLARE_TEAM(team);
    __local uint ring[RING_WORDS];
    __local uint4 fetched[FETCHED_GROUPS];
    const uint index = first_job + team_index();
    const struct HtDecodeJob job = jobs[index];
    const struct HtCleanup cleanup = cleanups[index];
    if (cleanup.length == 0 && has_whole_vectors(job.indices, job.row_step, job.width)) {
        clear_block(team, &job, indices);
        return;
    }
    const int pcup = read_pcup(bytes + cleanup.offset, cleanup);
    Unstuffer in = {ring, (__global const uint*)bytes + cleanup.offset / 4, cleanup.offset % 4, pcup};
    if (team.lane == 0) ring[0] = 0;

    for (int byte = 32 * team.lane; byte < pcup; byte += 32 * LANES) warm_cache(bytes + cleanup.offset + byte);

    records += job.records;
    const uint groups = record_groups(&job), recorded_width = pcup < 0 ? 0 : job.width;
    // `row` is the first group of this row's among those that were fetched.
    uint groups_left = pcup < 0 ? 0 : groups * ((job.height + 1) / 2), row = 0;
    fetch_records(team, fetched, records, groups_left);
    uint above[SPANS] = {0};

    indices += job.indices + 2 * team.lane;
    const IndexScale scale = index_scale(cleanup.plane, job.half_steps);
    bool corrupt = false;
    for (uint y = 0; y < job.height; y += 2, row += groups, indices += 2L * job.row_step) {
        if (row + groups > FETCHED_GROUPS) {
            fetch_records(team, fetched, records += row, groups_left = sub_sat(groups_left, row));
            row = 0;
        }
        uint2 bottoms[SPANS] = {0};
        bool is_blank = true;
        UNROLLED for (int span = 0; span < SPANS; ++span) {
            const uint x = 2 * (LANES * span + team.lane);
            const uint record = x < recorded_width ? ((__local const ushort*)(fetched + row))[x / 2] : 0;
            QuadRows decoded = {0, 0};
            if (team_ballot(team, record != 0) != 0) {
                const QuadShape shape =
                    shape_of(record, exponent_of(above[span]), outside_pattern(&job, x, y), cleanup, &corrupt);
                decoded = read_quad(ring, take_quad_bits(team, &in, shape), shape, scale, &bottoms[span]);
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
