// The cleanup pass (T.814, annex F) with a team for each block. A lane takes a pair of quads, so a step covers as many
// rows of quads as fit in the team. One prefix sum a step places the pairs' bits in the three streams.

#include "codec/ht/block_vectors.cl"
#include "codec/ht/encode_quads.cl"
#include "codec/ht/pair_reader.cl"
#include "codec/ht/team_stuffing.cl"

// Each stream has a window of zeros after it, for the stuffer.
#define SPARE_WORDS (LANES + 4)
#define STEP_MAGSGN_WORDS (LANES * 8 * INDEX_BITS / 32)
#define MAGSGN_WORDS 736
#define VLC_WORDS (team_encode_pairs * 30 / 32 + SPARE_WORDS)
#define MEL_WORDS ((2 * team_encode_pairs + LANES) / 32 + 3)

typedef struct {
    __local uint *magsgn, *vlc, *mel;
    uint magsgn_bits, vlc_bits, mel_symbols;
} Streams;

INLINE void place_quad(__local uint* stream, uint end, Quad quad, uint lengths) {
    const Tail none = {0, 0};
    const Tail left = extend_tail(extend_tail(none, quad.value.s0, lengths), quad.value.s1, lengths >> 8);
#if INDEX_BITS == 16
    // Two samples fill no more than a word, so the other two fit behind them.
    const Tail before_right = {0, left.high};
#else
    const Tail before_right = none;
    place_tail(stream, end - byte_of(lengths, 2) - byte_of(lengths, 3), left);
#endif
    const Tail third = extend_tail(before_right, quad.value.s2, lengths >> 16);
    place_tail(stream, end, extend_tail(third, quad.value.s3, lengths >> 24));
}

// `tail` has the bits so far at its top, and must have room for these.
INLINE uint with_quad(uint tail, Quad quad, uint lengths) {
    tail = funnel(funnel(tail, quad.value.s0, lengths), quad.value.s1, lengths >> 8);
    return funnel(funnel(tail, quad.value.s2, lengths >> 16), quad.value.s3, lengths >> 24);
}

// The lengths of the three streams share one prefix sum, whose fields have space for a whole step's:
//
//     31   24 23   14 13      0
//     |  MEL  |  VLC  | MagSgn |
#define VLC_SHIFT 14
#define MEL_SHIFT 24

INLINE uint magsgn_field(uint lengths) {
    return low_bits(lengths, VLC_SHIFT);
}

INLINE uint vlc_field(uint lengths) {
    return low_bits(lengths >> VLC_SHIFT, MEL_SHIFT - VLC_SHIFT);
}

INLINE uint mel_field(uint lengths) {
    return lengths >> MEL_SHIFT;
}

INLINE void place_pair(Team team, Streams* streams, __global const struct HtEncodeTables* tables, Quad a,
                       QuadCode code_a, Quad b, QuadCode code_b, bool first_row) {
    const Bits codewords = join_bits(codeword_of(code_a), codeword_of(code_b));
    const Bits vlc = join_bits(codewords, u_codes_of(tables, code_a, code_b, first_row));
    const Bits mel = mel_symbols_of(a, code_a, b, code_b, first_row);
    const uint b_bits = sum_of_bytes(code_b.lengths);
    const uint lengths = sum_of_bytes(code_a.lengths) + b_bits + (vlc.length << VLC_SHIFT) + (mel.length << MEL_SHIFT);
    const uint ends = team_scan(team, lengths);
    const uint starts = ends - lengths, totals = team_read(team, ends, LANES - 1);

    const uint magsgn_end = streams->magsgn_bits + magsgn_field(ends);
    if (team_ballot(team, magsgn_field(lengths) >= 32) == 0) {
        // As nearly always in a lossy block.
        const Tail both = {0, with_quad(with_quad(0, a, code_a.lengths), b, code_b.lengths)};
        place_tail(streams->magsgn, magsgn_end, both);
    } else {
        place_quad(streams->magsgn, magsgn_end - b_bits, a, code_a.lengths);
        place_quad(streams->magsgn, magsgn_end, b, code_b.lengths);
    }
    place_bits(streams->vlc, streams->vlc_bits + vlc_field(starts), vlc.value);
    place_bits(streams->mel, streams->mel_symbols + mel_field(starts), mel.value);

    streams->magsgn_bits += magsgn_field(totals);
    streams->vlc_bits += vlc_field(totals);
    streams->mel_symbols += mel_field(totals);
    ASSERT(streams->magsgn_bits <= 32 * MAGSGN_WORDS && streams->vlc_bits <= 32 * VLC_WORDS);
    ASSERT(streams->mel_symbols <= 32 * MEL_WORDS);
}

// Writes out MagSgn's windows while at least `least_bits` are left.
INLINE void write_magsgn(Team team, const Streams* streams, Stuffer* stuffer, __global uchar* segment,
                         uint least_bits) {
    team_sync();
    while (stuffer->taken + least_bits <= streams->magsgn_bits) {
        __global uint* out = (__global uint*)segment + stuffer->words + team.lane;
        *out = stuff_window(team, stuffer, streams->magsgn, false);
    }
}

// Writes out the whole windows, and moves the rest to the front.
INLINE void drain_magsgn(Team team, Streams* streams, Stuffer* stuffer, __global uchar* segment) {
    write_magsgn(team, streams, stuffer, segment, WINDOW_BITS);
    __local const uint* from = streams->magsgn + stuffer->taken / 32 + team.lane;
    const uint rest = funnel(from[0], from[1], stuffer->taken);
    team_sync();
    streams->magsgn[team.lane] = rest;
    clear_words(team, streams->magsgn + LANES, MAGSGN_WORDS - LANES);
    team_sync();
    streams->magsgn_bits -= stuffer->taken;
    stuffer->taken = 0;
}

// A table gives all that a short run and its one write.
INLINE void write_mel(__global const struct HtEncodeTables* tables, MelWriter* mel, __local const uint* symbols,
                      uint count) {
    uint next = 0;
    for (uint first = 0; first < count; first += 32) {
        for (uint ones = symbols[first / 32]; ones != 0; ones &= ones - 1) {
            const uint index = first + lowest_bit(ones);
            uint run = index - next;
            while (run >= longest_mel_run) run -= mel_full_run(mel);
            const uint entry = tables->mel[mel->state][run];
            mel_put(mel, entry >> 8 * mel_code_byte, byte_of(entry, mel_length_byte));
            mel->state = byte_of(entry, mel_state_byte);
            next = index + 1;
        }
    }
    mel_zeros(mel, count - next);
}

// Returns Lcup, the segment's length (7.1.1):
//
//     0            Pcup                            Lcup
//     | MagSgn ->   | MEL ->          <- VLC | Scup |
INLINE uint write_segment(Team team, __global const struct HtEncodeTables* tables, const Streams* streams,
                          Stuffer* magsgn, __global uchar* segment) {
    write_magsgn(team, streams, magsgn, segment, 1);
    const uint magsgn_bits = stuffed_bits(magsgn, streams->magsgn_bits);
    team_sync();

    // VLC goes last and backwards, so it is stuffed into the words that MagSgn has left.
    Stuffer vlc = {0, 0, ~0u};
    while (vlc.taken < streams->vlc_bits) {
        __local uint* out = streams->magsgn + vlc.words + team.lane;
        *out = stuff_window(team, &vlc, streams->vlc, true);
    }
    const uint vlc_bits = stuffed_bits(&vlc, streams->vlc_bits);
    __local const uchar* vlc_bytes = (__local const uchar*)streams->magsgn;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    uint pcup = 0, vlc_start = 0;
    if (team.lane == 0) {
        // The stuffed bit after a last 0xFF is among the counted ones, unless that byte closed a window.
        const uint whole = magsgn_bits / 8, rest = magsgn_bits % 8;
        const bool after_ff = whole > 0 && segment[whole - 1] == 0xFF;
        const StreamEnd magsgn_end = {whole, rest > 0 ? segment[whole] : 0, rest > 0 ? rest - after_ff : 0};
        pcup = end_magsgn(segment, magsgn_end, after_ff);

        MelWriter mel = mel_writer(segment + pcup);
        write_mel(tables, &mel, streams->mel, streams->mel_symbols);
        const StreamEnd vlc_end = {vlc_bits / 8, low_bits(vlc_bytes[vlc_bits / 8], vlc_bits % 8), vlc_bits % 8};
        end_mel_and_vlc(&mel, vlc_end);
        vlc_start = pcup + mel.length;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);

    // Lane 0 writes the last VLC byte itself, so it can add Scup without another barrier.
    const uint length = team_read(team, vlc_start, 0) + vlc_bits / 8 + 1;
    UNROLLED_NEVER for (uint i = team.lane; i < vlc_bits / 8; i += LANES) segment[length - 2 - i] = vlc_bytes[i];
    if (team.lane == 0) put_scup(segment, length, pcup);
    return length;
}

// The most that a segment can take, if all bytes have seven bits. MEL has at most one and a half bits for a symbol, and
// MagSgn is written in whole windows.
INLINE uint most_units(const Streams* streams, const struct HtEncodeJob* job, uint quads_left) {
    const uint most_vlc_bits_of_quad = 15, stream_ends = 8;
    const uint bits_left = quads_left * (4 * (job->planes + 1) + most_vlc_bits_of_quad);
    const uint bytes = (streams->magsgn_bits + streams->vlc_bits + bits_left) / 7 +
                       (streams->mel_symbols + 2 * quads_left) / 4 + stream_ends + WINDOW_BITS / 8;
    return bytes / pool_unit + 1;
}

// Returns null if the pool is full.
INLINE __global uchar* take_segment(Team team, struct HtPool pool, uint units, __global uchar* bytes,
                                    __global ulong* places) {
    __global uint* counter = (__global uint*)(places + word_of_counters(pool.job_count)) + pool.counter;
    const uint first = team_read(team, team.lane == 0 ? atomic_add(counter, units) : 0, 0);
    const ulong start = pool.start + (ulong)first * pool_unit;
    if (team.lane == 0) places[word_of_starts(pool.job_count) + team_index()] = start;
    return first + units <= pool.units ? bytes + start : 0;
}

// A third of a lossy picture's blocks are blank. This finds them in a few wide loads, and soon gives up on the others.
INLINE bool is_blank(Team team, const struct HtEncodeJob* job, __global const INDEX* indices) {
    const uint loads_in_turn = 4;
    const VectorPlace own = vector_place(team, job->width);
    __global const INDEX* first = indices + job->indices + own.x;
    for (uint top = 0; top < job->height; top += loads_in_turn * own.step_rows) {
        uint4 found = 0;
        UNROLLED for (uint i = 0; i < loads_in_turn; ++i) {
            const uint y = top + i * own.step_rows + own.y;
            if (y < job->height && own.x < job->width)
                found |= *(__global const uint4*)(first + (long)y * job->row_step);
        }
        if (team_ballot(team, (found.s0 | found.s1 | found.s2 | found.s3) != 0) != 0) return false;
    }
    return true;
}

// With `only_uncoded`, it takes just the blocks that `choose_indices` has marked.
TEAM_KERNEL void encode_team(__global const struct HtEncodeTables* restrict tables,
                             __global const struct HtEncodeJob* restrict jobs, struct HtPool pool, uint only_uncoded,
                             __global const INDEX* restrict indices, __global uchar* bytes, __global ulong* places) {
    DECLARE_TEAM(team);
    __local uint4 memory[(MAGSGN_WORDS + VLC_WORDS + MEL_WORDS) / 4];
    __local uint* words = (__local uint*)memory;
    const uint index = team_index();
    const struct HtEncodeJob job = jobs[index];
    __global ushort* lengths = (__global ushort*)places;
    if (index == 0 && team.lane == 0)
        ((__global uint*)(places + word_of_counters(pool.job_count)))[pool.counter ^ 1] = 0;
    if (only_uncoded && team_ballot(team, team.lane == 0 && lengths[index] == length_of_uncoded) == 0) return;
    if (!only_uncoded && has_whole_vectors(job.indices, job.row_step, job.width) && is_blank(team, &job, indices)) {
        if (team.lane == 0) lengths[index] = 0;
        return;
    }

    // The VLC stream starts with the four bits of Scup, which read as ones.
    Streams streams = {words + VLC_WORDS + MEL_WORDS, words, words + VLC_WORDS, 0, 4, 0};
    clear_words(team, words, MAGSGN_WORDS + VLC_WORDS + MEL_WORDS);
    if (team.lane == 0) streams.vlc[0] = 0xF;
    team_sync();
    Stuffer stuffer = {0, 0, 0};
    // It is taken when the first bytes must go out, since for most blocks its length is known by then.
    __global uchar* segment = 0;
    bool has_room = true;

    const uint row_lanes_log2 = bit_length((job.width - 1) / 4), row_lanes = 1 << row_lanes_log2;
    const uint column = team.lane & (row_lanes - 1), x = 4 * column;
    const uint step_rows = 2 * LANES >> row_lanes_log2;
    const bool in_last_row = team.lane >= LANES - row_lanes;

    // A byte for each border of the pair's quads: the larger exponent of the two bottom samples beside it.
    uint borders = 0;
    uint seen = 0;
    uint y = team.lane >> row_lanes_log2 << 1;
    PairReader reader = pair_reader(indices, &job, x, y, step_rows);
    StoredPair next = read_pair(&reader);
    const int row_quads = (job.width + 1) / 2, step_quads = row_quads * (step_rows / 2);
    for (int quads_left = row_quads * ((job.height + 1) / 2); quads_left > 0;
         quads_left -= step_quads, y += step_rows) {
        const StoredPair pair = next;
        next = read_pair(&reader);
        const uint previous_borders = in_last_row ? borders : 0;
        if (team_ballot(team, (stored_bits(pair) | previous_borders) != 0) == 0) {
            streams.mel_symbols += min(step_quads, quads_left);
            continue;
        }
        const Quad a = make_quad(left_quad(pair), job.dropped_planes);
        const Quad b = make_quad(right_quad(pair), job.dropped_planes);
        seen |= all_bits(a) | all_bits(b);

        const uint first = exponent_of(a.odd.s1), last = exponent_of(b.odd.s3);
        // One exchange brings the left pair's last exponent, above the four bits of its last rho.
        const uint from_left = team_from_left(team, last << 4 | b.rho), from_right = team_from_right(team, first);
        const uint left = column > 0 ? from_left : 0, right = column < row_lanes - 1 ? from_right : 0;
        borders = max(left >> 4, first) | exponent_of(a.odd.s3 | b.odd.s1) << 8 | max(last, right) << 16;
        const uint above = team_read(team, in_last_row ? previous_borders : borders, team.lane - row_lanes);

        const bool in_block = y < job.height;
        const QuadCode code_a =
            code_quad(tables, a, in_block && x < job.width, y == 0, left & 15, byte_of(above, 0), byte_of(above, 1));
        const QuadCode code_b =
            code_quad(tables, b, in_block && x + 2 < job.width, y == 0, a.rho, byte_of(above, 1), byte_of(above, 2));
        place_pair(team, &streams, tables, a, code_a, b, code_b, y == 0);

        if (streams.magsgn_bits > 32 * (MAGSGN_WORDS - STEP_MAGSGN_WORDS - SPARE_WORDS)) {
            if (team_ballot(team, overflows(seen, &job)) != 0) break;
            if (segment == 0)
                segment = take_segment(team, pool, most_units(&streams, &job, max(quads_left - step_quads, 0)), bytes,
                                       places);
            has_room = segment != 0;
            if (!has_room) break;
            drain_magsgn(team, &streams, &stuffer, segment);
        }
    }

    uint length = 0;
    if (team_ballot(team, overflows(seen, &job)) != 0) {
        length = length_of_overflow;
    } else if (team_ballot(team, seen != 0 && has_room) != 0) {
        if (segment == 0) segment = take_segment(team, pool, most_units(&streams, &job, 0), bytes, places);
        if (segment != 0) length = write_segment(team, tables, &streams, &stuffer, segment);
    }
    if (team.lane == 0) lengths[index] = length;
}
