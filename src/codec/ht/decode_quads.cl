// The first half of decoding a cleanup pass. MEL and VLC are serial but need no magnitudes, so one work-item takes
// a block and leaves a record for each quad.

#include "codec/ht/records.cl"

typedef struct {
    __global const uchar* bytes;
    uint next, end;
    uint ahead;  // The byte at `next`, fetched early to hide the wait.
    uint bits, held, width;
    uint state;
    uint symbols_left;
    bool ends_in_one;
} MelReader;

// The suffix's length reads as ones, and so does everything after it.
INLINE uint mel_byte(const MelReader* mel) {
    return mel->next + 2 < mel->end ? mel->ahead : mel->next + 2 == mel->end ? mel->ahead | 0xF : 0xFF;
}

INLINE bool mel_symbol(MelReader* mel) {
    if (mel->symbols_left == 0) {
        if (mel->held < 6) {
            const uint byte = mel_byte(mel);
            mel->ahead = mel->bytes[min(++mel->next, mel->end - 1)];
            mel->bits = mel->bits << mel->width | low_bits(byte, mel->width);
            mel->held += mel->width;
            mel->width = byte == 0xFF ? 7 : 8;
        }
        const uint exponent = mel_exponent(mel->state);
        mel->ends_in_one = (mel->bits >> --mel->held & 1) == 0;
        if (mel->ends_in_one) {
            mel->held -= exponent;
            mel->symbols_left = low_bits(mel->bits >> mel->held, exponent) + 1;
            mel->state = max(mel->state, 1u) - 1;
        } else {
            mel->symbols_left = 1 << exponent;
            mel->state = min(mel->state + 1, 12u);
        }
    }
    return --mel->symbols_left == 0 && mel->ends_in_one;
}

// Reads aligned words downwards.
typedef struct {
    __global const uint* words;
    int next;
    uint ahead;  // The word at `next`, fetched early to hide the wait.
    uint before;
    ulong bits;
    uint held;
} VlcReader;

INLINE uint vlc_take_word(VlcReader* vlc) {
    const uint word = as_uint(as_uchar4(vlc->ahead).s3210);
    vlc->ahead = vlc->words[max(--vlc->next, 0)];
    return word;
}

INLINE void vlc_append(VlcReader* vlc, uint word, uint count) {
    const uint stuffed = vlc_stuffing(word, vlc->before);
    vlc->before = word << (32 - count);
    vlc->bits |= (ulong)without_bits(word, stuffed) << vlc->held;
    vlc->held += count - popcount(stuffed);
}

INLINE void vlc_skip(VlcReader* vlc, uint count) {
    vlc->bits >>= count;
    vlc->held -= count;
}

INLINE uint vlc_peek(VlcReader* vlc) {
    while (vlc->held < 32) vlc_append(vlc, vlc_take_word(vlc), 32);
    return vlc->bits;
}

INLINE VlcReader vlc_reader(__global const uchar* bytes, struct HtCleanup cleanup) {
    __global const uint* words = (__global const uint*)bytes + cleanup.offset / 4;
    const uint first_byte = cleanup.offset % 4 + cleanup.length - 2, count = 8 * (first_byte % 4 + 1);
    VlcReader vlc = {words, first_byte / 4, words[first_byte / 4], ~0u, 0, 0};
    vlc_append(&vlc, vlc_take_word(&vlc) >> (32 - count) | 0xF, count);
    vlc_skip(&vlc, 4);
    return vlc;
}

// Whether more bits were used than lie between the MagSgn bytes and the suffix's length.
INLINE bool vlc_overran(const VlcReader* vlc, struct HtCleanup cleanup, uint magsgn_length) {
    // The held bits may have lost up to four stuffed ones.
    return 32 * (vlc->next + 1) + (int)vlc->held + 4 < 8 * (int)(cleanup.offset % 4 + magsgn_length);
}

// `context` is shifted as the table's index wants it.
INLINE uint read_codeword(__local const uint* codewords, MelReader* mel, uint context, uint bits) {
    const uint entry = codewords[context | (bits & 127)];
    return context != 0 || mel_symbol(mel) ? entry : 0;
}

typedef struct {
    uint records;       // Two of them.
    uint bottom;        // The significance of the four bottom samples.
    uint next_context;  // What the pair adds to the context of the quad after it.
} Pair;

// Bit i of `near` tells whether the sample above column i of the pair, or the one before that, is significant.
INLINE Pair read_pair(__local const struct HtDecodeTables* tables, MelReader* mel, VlcReader* vlc, bool first_row,
                      uint left_context, uint near, bool has_second) {
    __local const uint* codewords = tables->codewords[first_row];
    const uint bits = vlc_peek(vlc);
    const uint a = read_codeword(codewords, mel, left_context | (near & 5) << 7, bits);
    uint used = a & 7;
    const uint b = has_second ? read_codeword(codewords, mel, (a & 0x380) | (near & 20) << 5, bits >> used) : 0;
    used += b & 7;

    uint offset_case = (a >> 3 & 1) | (b >> 2 & 2);
    if (first_row && offset_case == 3) offset_case = mel_symbol(mel) ? first_row_both_large : first_row_both_small;
    const uint offsets = tables->offsets[offset_case][bits >> used & 63];
    used += offsets & 15;
    uint more_a = low_bits(bits >> used, offsets >> 4 & 15);
    used += offsets >> 4 & 15;
    uint more_b = low_bits(bits >> used, offsets >> 8 & 15);
    vlc_skip(vlc, used + (offsets >> 8 & 15));
#if INDEX_BITS == 64
    // With narrower indices such an offset is past the exponent limit, which the second half reports.
    if (more_a >= 28) more_a += 4 * (vlc_peek(vlc) & 15), vlc_skip(vlc, 4);
    if (more_b >= 28) more_b += 4 * (vlc_peek(vlc) & 15), vlc_skip(vlc, 4);
#endif

    Pair pair;
    pair.records = byte_of(a, 2) | (byte_of(offsets, 2) + more_a) << 8 | (b & 0xFF0000) | ((offsets >> 24) + more_b) << 24;
    pair.bottom = a >> 24 | b >> 24 << 2;
    pair.next_context = b & 0x380;
    return pair;
}

INLINE void read_block(__local const struct HtDecodeTables* tables, MelReader* mel, VlcReader* vlc,
                       const struct HtDecodeJob* job, __global uint4* records) {
    const uint groups = record_groups(job);
    // The significance of the row above, 16 samples to a group.
    ushort above[MAX_QUADS / 8 + 1];
    for (uint group = 0; group <= groups; ++group) above[group] = 0;

    for (uint y = 0; y < job->height; y += 2) {
        uint context = 0, before = 0, here = above[0];
        for (uint group = 0; group < groups; ++group) {
            const uint after = above[group + 1], window = here | after << 16;
            const uint near = window | window << 1 | before >> 15;
            before = here;
            here = after;
            uint pairs[4] = {0}, bottom = 0;
            UNROLLED for (uint i = 0; i < 4; ++i) {
                const uint x = 16 * group + 4 * i;
                if (x >= job->width) break;
                const Pair pair = read_pair(tables, mel, vlc, y == 0, context, near >> (4 * i), x + 2 < job->width);
                pairs[i] = pair.records;
                bottom |= pair.bottom << (4 * i);
                context = pair.next_context;
            }
            above[group] = bottom;
            *records++ = (uint4)(pairs[0], pairs[1], pairs[2], pairs[3]);
        }
    }
}

__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void decode_quads(
    __global const uint4* restrict global_tables, __global const struct HtDecodeJob* restrict jobs, uint job_count,
    __global const struct HtCleanup* restrict cleanups, __global const uchar* restrict bytes,
    __global uint4* restrict records, __global uint* restrict fault) {
    __local uint4 tables[sizeof(struct HtDecodeTables) / 16];
    for (uint i = get_local_id(0); i < sizeof tables / 16; i += GROUP_SIZE) tables[i] = global_tables[i];
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint index = get_global_id(0);
    if (index >= job_count) return;
    const struct HtDecodeJob job = jobs[index];
    const struct HtCleanup cleanup = cleanups[index];
    __global const uchar* segment = bytes + cleanup.offset;
    const int magsgn_length = read_magsgn_length(segment, cleanup);
    if (magsgn_length < 0) return;

    MelReader mel = {segment, magsgn_length, cleanup.length, segment[magsgn_length], 0, 0, 8, 0, 0, false};
    VlcReader vlc = vlc_reader(bytes, cleanup);
    read_block((__local const struct HtDecodeTables*)tables, &mel, &vlc, &job, records + job.records);
    if (vlc_overran(&vlc, cleanup, magsgn_length)) report_fault(fault, index);
}
