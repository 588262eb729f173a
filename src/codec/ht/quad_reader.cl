// The first half of decoding a cleanup pass (T.814, 7.3.3 to 7.3.6). MEL and VLC are serial but need no magnitudes, so
// one work-item takes a block and leaves a record for each quad. Neighbouring work-items wait for each other at every
// branch, so a pair of quads is read without any: MEL is decoded ahead for a whole group.

#include "codec/ht/records.cl"

#ifdef ON_HOST
#define TABLE __global const
#else
#define TABLE __local const
#endif

// Three symbols for each of a group's four pairs.
#define GROUP_SYMBOLS 12
// The two codewords of a pair, and its U-VLC codes without extensions.
#define MOST_PAIR_BITS 30
// In `near`, the bits that are c0 and c2 of a pair's first quad (7.3.5). Those of the second lie two higher.
#define CONTEXT_FROM_ABOVE 5
#define CONTEXTS_OF_GROUP 0x15555
// A U-VLC suffix from this up has an extension of four bits.
#define LEAST_EXTENDED_SUFFIX 28

// 7.1.3.
typedef struct {
    __global const uchar* bytes;
    uint next, end;
    uint bits, held;
    uint width;     // Of the next byte: 7 after 0xFF.
    uint state;     // MEL_k.
    ulong symbols;  // The next is bit 0.
    uint symbol_count;
} MelReader;

// Scup reads as ones, and so does everything after it.
INLINE uint mel_take_byte(MelReader* mel) {
    const uint index = min(mel->next++, mel->end - 1);
    return mel->bytes[index] | (index + 2 < mel->end ? 0 : index + 2 == mel->end ? 0xF : 0xFF);
}

INLINE void mel_decode_ahead(TABLE struct HtDecodeTables* tables, MelReader* mel) {
    while (mel->symbol_count < GROUP_SYMBOLS) {
        if (mel->held < mel_index_bits) {
            const uint byte = mel_take_byte(mel);
            mel->bits = mel->bits << mel->width | low_bits(byte, mel->width);
            mel->held += mel->width;
            mel->width = byte == 0xFF ? 7 : 8;
        }
        const uint entry = tables->mel[mel->state][low_bits(mel->bits >> (mel->held - mel_index_bits), mel_index_bits)];
        mel->held -= mel_length(entry);
        mel->state = mel_next_state(entry);
        ASSERT(mel->state < mel_states && mel->symbol_count + mel_symbol_count(entry) <= 64);
        mel->symbols |= (ulong)mel_pattern(entry) << (mel->symbol_count + mel_leading_zeros(entry));
        mel->symbol_count += mel_symbol_count(entry);
    }
}

// Takes the next of a group's symbols if it is `wanted`. Returns it, or else true.
INLINE bool take_symbol(uint* symbols, bool wanted) {
    const bool symbol = (*symbols & 1) != 0;
    *symbols >>= wanted;
    return symbol | !wanted;
}

// 7.1.4. Reads aligned words downwards.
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

// At least MOST_PAIR_BITS, since a valid word has no more than two stuffed ones.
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

// Whether more bits were used than lie between the MagSgn bytes and Scup.
INLINE bool vlc_overran(const VlcReader* vlc, struct HtCleanup cleanup, uint pcup) {
    // The held bits may have lost up to eight stuffed ones.
    return 32 * (vlc->next + 1) + vlc->held + 8 < 8 * (int)(cleanup.offset % 4 + pcup);
}

// `context` is shifted as the table's index wants it.
INLINE uint read_codeword(TABLE uint* codewords, uint* symbols, bool exists, uint context, uint bits) {
    const uint entry = codewords[context | low_bits(bits, most_codeword_bits)];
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
    const uint a = read_codeword(codewords, symbols, columns > 0,
                                 left_context | (near & CONTEXT_FROM_ABOVE) << most_codeword_bits, bits);
    uint used = codeword_length(a);
    const uint context_b = codeword_next_context(a) | (near & CONTEXT_FROM_ABOVE << 2) << (most_codeword_bits - 2);
    const uint b = read_codeword(codewords, symbols, columns > 2, context_b, bits >> used);
    used += codeword_length(b);

    uint u_case = codeword_u_off(a) | codeword_u_off(b) << 1;
    if (first_row && u_case == 3) u_case = first_row_both_small + take_symbol(symbols, true);
    const uint prefixes = tables->u_prefixes[u_case][low_bits(bits >> used, most_prefix_bits)];
    used += prefixes_length(prefixes);
    uint suffix_a = low_bits(bits >> used, suffix_a_length(prefixes));
    used += suffix_a_length(prefixes);
    uint suffix_b = low_bits(bits >> used, suffix_b_length(prefixes));
    used += suffix_b_length(prefixes);
    ASSERT(used <= MOST_PAIR_BITS);
    vlc_skip(vlc, used);
#if INDEX_BITS == 64
    // With narrower indices such a u is past the exponent limit, which the second half reports.
    if (suffix_a >= LEAST_EXTENDED_SUFFIX) suffix_a += 4 * (vlc_peek(vlc) & 15), vlc_skip(vlc, 4);
    if (suffix_b >= LEAST_EXTENDED_SUFFIX) suffix_b += 4 * (vlc_peek(vlc) & 15), vlc_skip(vlc, 4);
#endif

    const uint u_a = byte_of(prefixes, u_a_byte) + suffix_a, u_b = (prefixes >> 8 * u_b_byte) + suffix_b;
    // B's patterns already lie where the upper record has them.
    const uint patterns = byte_of(a, decoded_patterns_shift / 8) | (b & 0xFF << decoded_patterns_shift);
    const Pair pair = {patterns | u_a << RECORD_U_SHIFT | u_b << (16 + RECORD_U_SHIFT),
                       codeword_bottom(a) | codeword_bottom(b) << 2, codeword_next_context(b)};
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
        if ((context | (near & CONTEXTS_OF_GROUP) | (mel->symbols & 0xFF)) == 0 && job->width > 16 * group + 14) {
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
    const int pcup = read_pcup(segment, cleanup);
    if (pcup < 0) return true;
    for (uint i = pcup; i < cleanup.length; i += 32) warm_cache(segment + i);

    MelReader mel = {segment, pcup, cleanup.length, 0, 0, 8, 0, 0, 0};
    VlcReader vlc = vlc_reader(bytes, cleanup);
    read_block(tables, &mel, &vlc, job, records);
    return !vlc_overran(&vlc, cleanup, pcup);
}
