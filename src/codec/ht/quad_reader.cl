// The first half of decoding a cleanup pass (T.814, 7.3.3 to 7.3.6). MEL and VLC are serial but need no magnitudes, so
// one work-item takes a block and leaves a record for each quad. Neighbouring work-items wait for each other at every
// branch, so a pair of quads is read without any: MEL is decoded ahead for a whole group.

#include "codec/ht/records.cl"

#ifdef ON_HOST
#define TABLE __global const
#define ROW_MEMORY __private
#define ROW_STRIDE 1
#else
#define TABLE __local const
// A private array would lie in global memory. The work-items' rows are interleaved.
#define ROW_MEMORY __local
#define ROW_STRIDE GROUP_SIZE
#endif

// The significance of a row of samples: 16 to a group, and a group of zeros.
#define ROW_GROUPS (MAX_QUADS / 8 + 1)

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
    uint ahead;  // The byte at `next`, fetched early to hide the wait.
    uint bits, held;
    uint width;     // Of the next byte: 7 after 0xFF.
    uint state;     // MEL_k.
    ulong symbols;  // The next is bit 0.
    uint symbol_count;
} MelReader;

// Scup reads as ones, and so does everything after it.
INLINE uint mel_take_byte(MelReader* mel) {
    const uint byte = mel->ahead | (mel->next + 2 < mel->end ? 0 : mel->next + 2 == mel->end ? 0xF : 0xFF);
    mel->ahead = mel->bytes[min(++mel->next, mel->end - 1)];
    return byte;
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

// 7.1.4. Reads aligned words downwards.
typedef struct {
    __global const uint* words;
    int next;
    uint ahead;   // The word at `next`, fetched a pair early to hide the wait.
    uint before;  // The last one that was appended.
    ulong bits;
    int held;  // Negative only in a corrupt stream.
} VlcReader;

// The stream's first byte goes to the low bits.
INLINE uint in_reverse(uint word) {
#ifdef TEAM_PTX
    // The compiler would move a plain swap up to the load, and wait there.
    __asm__("prmt.b32 %0, %0, 0, 0x0123;" : "+r"(word));
    return word;
#else
    return as_uint(as_uchar4(word).s3210);
#endif
}

// Appends so many bits of a word in the stream's order, less the stuffed ones.
INLINE void vlc_append(VlcReader* vlc, uint word, uint count) {
    const bool may_be_stuffed = (((word & 0x7F7F7F7F) + 0x01010101) & 0x80808080) != 0;
    if (may_be_stuffed) {
        const uint stuffed = vlc_stuffing(word, vlc->before);
        word = without_bits(word, stuffed);
        count -= popcount(stuffed);
    }
    vlc->bits |= (ulong)word << vlc->held;
    vlc->held += count;
}

INLINE void vlc_fetch(VlcReader* vlc, uint is_wanted) {
    __global const uint* word = vlc->words + (uint)max(vlc->next, 0);
#ifdef TEAM_PTX
    // Each lane's load takes its own turn in the cache, so those that have their word stay away, but without a branch.
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.nc.u32 %0, [%1]; }"
                     : "+r"(vlc->ahead)
                     : "l"(word), "r"(is_wanted));
#else
    vlc->ahead = *word;
#endif
}

INLINE void vlc_skip(VlcReader* vlc, uint count) {
    vlc->bits >>= count;
    vlc->held -= count;
}

// At least MOST_PAIR_BITS, since a valid word has no more than two stuffed ones.
INLINE uint vlc_peek(VlcReader* vlc) {
    const bool is_wanted = vlc->held < 32;
    const uint word = is_wanted ? in_reverse(vlc->ahead) : 0;
    vlc->next -= is_wanted;
    vlc_fetch(vlc, is_wanted);
    vlc_append(vlc, word, is_wanted ? 32 : 0);
    vlc->before = is_wanted ? word : vlc->before;
    return vlc->bits;
}

INLINE VlcReader vlc_reader(__global const uchar* bytes, struct HtCleanup cleanup) {
    __global const uint* words = (__global const uint*)bytes + cleanup.offset / 4;
    const uint first_byte = cleanup.offset % 4 + cleanup.length - 2;
    const uint count = 8 * (first_byte % 4 + 1), word = in_reverse(words[first_byte / 4]) >> (32 - count) | 0xF;
    VlcReader vlc = {words, (int)(first_byte / 4) - 1, 0, ~0u, 0, 0};
    vlc_fetch(&vlc, true);
    vlc_append(&vlc, word, count);
    vlc.before = word << (32 - count);
    vlc_skip(&vlc, 4);
    return vlc;
}

// Whether more bits were used than lie between the MagSgn bytes and Scup.
INLINE bool vlc_overran(const VlcReader* vlc, struct HtCleanup cleanup, uint pcup) {
    // The held bits may have lost up to eight stuffed ones.
    return 32 * (vlc->next + 1) + vlc->held + 8 < 8 * (int)(cleanup.offset % 4 + pcup);
}

// `context` is shifted as the table's index wants it, and `exists` is 0 or 1. In context 0 the next of the group's MEL
// symbols tells whether there is a codeword. A compiler would make branches of any choices here.
INLINE uint read_codeword(TABLE uint* codewords, uint* symbols, uint exists, uint context, uint bits) {
    const uint entry = codewords[context | low_bits(bits, most_codeword_bits)];
    const uint has_codeword = min(context | (*symbols & 1), exists);
    *symbols >>= exists - min(context, exists);
    return entry * has_codeword;
}

typedef struct {
    uint records;       // Two of them.
    uint bottom;        // The significance of the four bottom samples.
    uint next_context;  // What the pair adds to the context of the quad after it.
} Pair;

// Bit i of `near` tells whether the sample above column i of the pair, or the one before that, is significant.
// Bit i of `present` tells whether the pair's quad i lies in the block.
INLINE Pair read_pair(TABLE struct HtDecodeTables* tables, uint* symbols, VlcReader* vlc, bool first_row,
                      uint left_context, uint near, uint present) {
    TABLE uint* codewords = tables->codewords[first_row];
    uint bits = vlc_peek(vlc);
    const uint a = read_codeword(codewords, symbols, present & 1,
                                 left_context | (near & CONTEXT_FROM_ABOVE) << most_codeword_bits, bits);
    bits >>= codeword_length(a);
    const uint context_b = codeword_next_context(a) | (near & CONTEXT_FROM_ABOVE << 2) << (most_codeword_bits - 2);
    const uint b = read_codeword(codewords, symbols, present >> 1 & 1, context_b, bits);
    bits >>= codeword_length(b);

    uint u_case = codeword_u_off(a) | codeword_u_off(b) << 1;
    if (first_row && u_case == 3) {
        u_case = first_row_both_small + (*symbols & 1);
        *symbols >>= 1;
    }
    const uint prefixes =
        ((TABLE uint*)tables->u_prefixes)[u_case << most_prefix_bits | low_bits(bits, most_prefix_bits)];
    bits >>= prefixes_length(prefixes);
    uint suffix_a = low_bits(bits, suffix_a_length(prefixes));
    uint suffix_b = low_bits(bits, suffixes_length(prefixes)) >> suffix_a_length(prefixes);
    // The lengths are the lowest fields, and their sum fits in one.
    const uint used = codeword_length(a + b + prefixes + suffixes_length(prefixes));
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

// `above` holds the significance of the row above, and receives this row's.
INLINE void read_row(TABLE struct HtDecodeTables* tables, MelReader* mel, VlcReader* vlc, const struct HtDecodeJob* job,
                     bool first_row, ROW_MEMORY ushort* above, __global uint4* records) {
    uint context = 0, before = 0, here = above[0];
    for (uint group = 0; group < record_groups(job); ++group) {
        const uint after = above[(group + 1) * ROW_STRIDE];
        mel_decode_ahead(tables, mel);
        const uint window = here | after << 16, near = window | window << 1 | before >> 15;
        before = here;
        here = after;
#ifdef ON_HOST
        // With nothing significant around them, MEL alone tells of eight empty quads.
        if ((context | (near & CONTEXTS_OF_GROUP) | (mel->symbols & 0xFF)) == 0 && job->width > 16 * group + 14) {
            mel->symbols >>= 8;
            mel->symbol_count -= 8;
            above[group * ROW_STRIDE] = 0;
            records[group] = 0;
            continue;
        }
#endif

        // A one above the group's symbols tells afterwards how many were taken.
        uint symbols = low_bits(mel->symbols, GROUP_SYMBOLS) | 1 << GROUP_SYMBOLS;
        const uint present = low_bits(0xFF, min((job->width + 1u) / 2 - 8 * group, 8u));
        uint pairs[4], bottom = 0;
        UNROLLED for (int i = 0; i < 4; ++i) {
            const Pair pair = read_pair(tables, &symbols, vlc, first_row, context, near >> (4 * i), present >> (2 * i));
            pairs[i] = pair.records;
            bottom |= pair.bottom << (4 * i);
            context = pair.next_context;
        }
        const uint taken = GROUP_SYMBOLS + 1 - bit_length(symbols);
        mel->symbols >>= taken;
        mel->symbol_count -= taken;
        above[group * ROW_STRIDE] = bottom;
        records[group] = (uint4)(pairs[0], pairs[1], pairs[2], pairs[3]);
    }
}

INLINE void read_block(TABLE struct HtDecodeTables* tables, MelReader* mel, VlcReader* vlc,
                       const struct HtDecodeJob* job, ROW_MEMORY ushort* above, __global uint4* records) {
    for (uint group = 0; group <= record_groups(job); ++group) above[group * ROW_STRIDE] = 0;
    read_row(tables, mel, vlc, job, true, above, records);
    for (uint row = 1; 2 * row < job->height; ++row) {
        read_row(tables, mel, vlc, job, false, above, records + row * record_groups(job));
    }
}

// Returns whether the streams held enough bits.
INLINE bool read_quads(TABLE struct HtDecodeTables* tables, const struct HtDecodeJob* job, struct HtCleanup cleanup,
                       __global const uchar* bytes, ROW_MEMORY ushort* above, __global uint4* records) {
    __global const uchar* segment = bytes + cleanup.offset;
    const int pcup = read_pcup(segment, cleanup);
    if (pcup < 0) return true;
    for (uint i = pcup; i < cleanup.length; i += 32) warm_cache(segment + i);

    MelReader mel = {segment, pcup, cleanup.length, segment[pcup], 0, 0, 8, 0, 0, 0};
    VlcReader vlc = vlc_reader(bytes, cleanup);
    read_block(tables, &mel, &vlc, job, above, records);
    return !vlc_overran(&vlc, cleanup, pcup);
}
