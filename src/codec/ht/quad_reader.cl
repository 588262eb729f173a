// The first half of decoding a cleanup pass. MEL and VLC are serial but need no magnitudes, so one work-item takes
// a block and leaves a record for each quad. Neighbouring work-items wait for each other at every branch, so a pair
// of quads is read without any: MEL is decoded ahead for a whole group.

#include "codec/ht/records.cl"

#ifdef ON_HOST
#define TABLE __global const
#else
#define TABLE __local const
#endif

// Three symbols for each of a group's four pairs.
#define GROUP_SYMBOLS 12

typedef struct {
    __global const uchar* bytes;
    uint next, end;
    uint bits, held, width;
    uint state;
    ulong symbols;  // The next is bit 0.
    uint symbol_count;
} MelReader;

// The suffix's length reads as ones, and so does everything after it.
INLINE uint mel_take_byte(MelReader* mel) {
    const uint place = min(mel->next++, mel->end - 1);
    return mel->bytes[place] | (place + 2 < mel->end ? 0 : place + 2 == mel->end ? 0xF : 0xFF);
}

INLINE void mel_decode_ahead(TABLE struct HtDecodeTables* tables, MelReader* mel) {
    while (mel->symbol_count < GROUP_SYMBOLS) {
        if (mel->held < 6) {
            const uint byte = mel_take_byte(mel);
            mel->bits = mel->bits << mel->width | low_bits(byte, mel->width);
            mel->held += mel->width;
            mel->width = byte == 0xFF ? 7 : 8;
        }
        const uint entry = tables->mel[mel->state][mel->bits >> (mel->held - 6) & 63];
        mel->held -= entry & 7;
        mel->state = entry >> 3 & 15;
        mel->symbols |= (ulong)(entry >> 19) << (mel->symbol_count + (entry >> 13 & 63));
        mel->symbol_count += entry >> 7 & 63;
    }
}

// Takes the next of a group's symbols if it is `wanted`. Returns it, or else true.
INLINE bool take_symbol(uint* symbols, bool wanted) {
    const bool symbol = (*symbols & 1) != 0;
    *symbols >>= wanted;
    return symbol | !wanted;
}

// Reads aligned words downwards.
typedef struct {
    __global const uint* words;
    int next;
    uint ahead;  // The word at `next`, fetched a pair early to hide the wait.
    uint before;
    ulong bits;
    int held;  // Negative only in a corrupt stream.
} VlcReader;

// Appends the lowest `bytes` bytes of the word ahead, the highest first, with the ones of `forced` set in them.
INLINE void vlc_append(VlcReader* vlc, bool wanted, uint bytes, uint forced) {
    const uint word = wanted ? as_uint(as_uchar4(vlc->ahead).s3210) >> (32 - 8 * bytes) | forced : 0;
    vlc->next -= wanted;
    vlc->ahead = vlc->words[max(vlc->next, 0)];
    const uint stuffed = vlc_stuffing(word, vlc->before);
    vlc->before = wanted ? word << (32 - 8 * bytes) : vlc->before;
    vlc->bits |= (ulong)without_bits(word, stuffed) << vlc->held;
    vlc->held += wanted ? 8 * bytes - popcount(stuffed) : 0;
}

INLINE void vlc_skip(VlcReader* vlc, uint count) {
    vlc->bits >>= count;
    vlc->held -= count;
}

// At least 30 bits, which is all that a pair takes: a valid word has no more than two stuffed ones.
INLINE uint vlc_peek(VlcReader* vlc) {
    vlc_append(vlc, vlc->held < 32, 4, 0);
    return vlc->bits;
}

INLINE VlcReader vlc_reader(__global const uchar* bytes, struct HtCleanup cleanup) {
    __global const uint* words = (__global const uint*)bytes + cleanup.offset / 4;
    const uint first_byte = cleanup.offset % 4 + cleanup.length - 2;
    VlcReader vlc = {words, first_byte / 4, words[first_byte / 4], ~0u, 0, 0};
    vlc_append(&vlc, true, first_byte % 4 + 1, 0xF);
    vlc_skip(&vlc, 4);
    return vlc;
}

// Whether more bits were used than lie between the MagSgn bytes and the suffix's length.
INLINE bool vlc_overran(const VlcReader* vlc, struct HtCleanup cleanup, uint magsgn_length) {
    // The held bits may have lost up to eight stuffed ones.
    return 32 * (vlc->next + 1) + vlc->held + 8 < 8 * (int)(cleanup.offset % 4 + magsgn_length);
}

// `context` is shifted as the table's index wants it.
INLINE uint read_codeword(TABLE uint* codewords, uint* symbols, bool exists, uint context, uint bits) {
    const uint entry = codewords[context | (bits & 127)];
    const bool has_codeword = take_symbol(symbols, exists && context == 0);
    return exists && has_codeword ? entry : 0;
}

typedef struct {
    uint records;       // Two of them.
    uint bottom;        // The significance of the four bottom samples.
    uint next_context;  // What the pair adds to the context of the quad after it.
} Pair;

// Bit i of `near` tells whether the sample above column i of the pair, or the one before that, is significant.
// `columns` of the block are left from the pair's first on.
INLINE Pair read_pair(TABLE struct HtDecodeTables* tables, uint* symbols, VlcReader* vlc, bool first_row,
                      uint left_context, uint near, int columns) {
    TABLE uint* codewords = tables->codewords[first_row];
    const uint bits = vlc_peek(vlc);
    const uint a = read_codeword(codewords, symbols, columns > 0, left_context | (near & 5) << 7, bits);
    uint used = a & 7;
    const uint b = read_codeword(codewords, symbols, columns > 2, (a & 0x380) | (near & 20) << 5, bits >> used);
    used += b & 7;

    uint offset_case = (a >> 3 & 1) | (b >> 2 & 2);
    if (first_row && offset_case == 3) offset_case = first_row_both_small + take_symbol(symbols, true);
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
    pair.records =
        byte_of(a, 2) | (byte_of(offsets, 2) + more_a) << 8 | (b & 0xFF0000) | ((offsets >> 24) + more_b) << 24;
    pair.bottom = a >> 24 | b >> 24 << 2;
    pair.next_context = b & 0x380;
    return pair;
}

// `above` holds the significance of the row above, 16 samples to a group, and receives this row's.
INLINE void read_row(TABLE struct HtDecodeTables* tables, MelReader* mel, VlcReader* vlc, const struct HtDecodeJob* job,
                     bool first_row, ushort* above, __global uint4* records) {
    uint context = 0, before = 0, here = above[0];
    for (uint group = 0; group < record_groups(job); ++group) {
        const uint after = above[group + 1];
        mel_decode_ahead(tables, mel);
        const uint window = here | after << 16, near = window | window << 1 | before >> 15;
        before = here;
        here = after;
#ifdef ON_HOST
        // With nothing significant around them, MEL alone tells of eight empty quads.
        if ((context | (near & 0x15555) | (mel->symbols & 0xFF)) == 0 && job->width > 16 * group + 14) {
            mel->symbols >>= 8;
            mel->symbol_count -= 8;
            above[group] = 0;
            records[group] = 0;
            continue;
        }
#endif

        // A one above the group's symbols tells afterwards how many were taken.
        uint symbols = low_bits(mel->symbols, GROUP_SYMBOLS) | 1 << GROUP_SYMBOLS;
        uint pairs[4], bottom = 0;
        UNROLLED for (int i = 0; i < 4; ++i) {
            const int columns = job->width - 16 * (int)group - 4 * i;
            const Pair pair = read_pair(tables, &symbols, vlc, first_row, context, near >> (4 * i), columns);
            pairs[i] = pair.records;
            bottom |= pair.bottom << (4 * i);
            context = pair.next_context;
        }
        const uint taken = GROUP_SYMBOLS + 1 - bit_length(symbols);
        mel->symbols >>= taken;
        mel->symbol_count -= taken;
        above[group] = bottom;
        records[group] = (uint4)(pairs[0], pairs[1], pairs[2], pairs[3]);
    }
}

INLINE void read_block(TABLE struct HtDecodeTables* tables, MelReader* mel, VlcReader* vlc,
                       const struct HtDecodeJob* job, __global uint4* records) {
    ushort above[MAX_QUADS / 8 + 1];
    for (uint group = 0; group <= record_groups(job); ++group) above[group] = 0;
    read_row(tables, mel, vlc, job, true, above, records);
    for (uint row = 1; 2 * row < job->height; ++row) {
        read_row(tables, mel, vlc, job, false, above, records + row * record_groups(job));
    }
}

// Returns whether the streams held enough bits.
INLINE bool read_quads(TABLE struct HtDecodeTables* tables, const struct HtDecodeJob* job, struct HtCleanup cleanup,
                       __global const uchar* bytes, __global uint4* records) {
    __global const uchar* segment = bytes + cleanup.offset;
    const int magsgn_length = read_magsgn_length(segment, cleanup);
    if (magsgn_length < 0) return true;
    for (uint i = magsgn_length; i < cleanup.length; i += 32) warm_cache(segment + i);

    MelReader mel = {segment, magsgn_length, cleanup.length, 0, 0, 8, 0, 0, 0};
    VlcReader vlc = vlc_reader(bytes, cleanup);
    read_block(tables, &mel, &vlc, job, records);
    return !vlc_overran(&vlc, cleanup, magsgn_length);
}
