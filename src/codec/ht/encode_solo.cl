// The cleanup pass with one work-item for each block: for CPUs, and for blocks that teams do not take.

#include "codec/ht/writers_solo.cl"

// By sample, and then by quad.
typedef struct {
    MAGNITUDE8 odd[4];    // 2 * magnitude - 1, whose bit length is the exponent; 0 for an insignificant sample.
    MAGNITUDE8 value[4];  // 2 * (magnitude - 1) + sign.
    uint8 rho, largest_exponent;
} Group;

typedef struct {
    uint8 entries;  // From the table of codewords; 0 for a quad beyond the block.
    uint8 bounds, offsets, asks_mel;
} GroupCode;

// Sixteen indices of a row from column x on; zeros beyond the block.
INLINE SIGNED16 load_row(__global const INDEX* block, const struct HtEncodeJob* job, uint x, uint y) {
    if (y >= job->height) return 0;
    __global const INDEX* row = block + (long)y * job->row_step + x;
    // The block to the right is likely the next one.
    fetch_ahead(row + job->width);
    if (x + 16 <= job->width) return CONVERT(SIGNED16, UNALIGNED(const __global, INDEX16, row));
    SIGNED each[16];
    for (uint i = 0; i < 16; ++i) each[i] = x + i < job->width ? row[i] : 0;
    return vload16(0, each);
}

INLINE Group make_group(const SIGNED8* samples, uint dropped_planes) {
    Group group;
    group.rho = 0;
    EACH_SAMPLE(n) {
        const MAGNITUDE8 magnitude = abs(samples[n]) >> dropped_planes, significant = min(magnitude, (MAGNITUDE8)1);
        group.odd[n] = 2 * magnitude - significant;
        group.value[n] = 2 * magnitude - 2 + (JOIN(as_, MAGNITUDE8)(samples[n]) >> (8 * sizeof(SIGNED) - 1));
        group.rho |= convert_uint8(significant) << n;
    }
    group.largest_exponent = exponents_of(group.odd[0] | group.odd[1] | group.odd[2] | group.odd[3]);
    return group;
}

// `north_west` and `north_east` are the largest exponents of the two samples above on each side.
INLINE GroupCode code_group(__global const uint* codewords, const Group* group, int8 exists, bool first_row,
                            uint rho_before, uint8 north_west, uint8 north_east) {
    const uint8 left_rho = (uint8)(rho_before, group->rho.s012, group->rho.s3456);
    const uint8 context =
        first_row ? left_rho >> 1 | (left_rho & 1)
                  : ones_where(north_west != 0) + 2 * ones_where(left_rho >= 4) + 4 * ones_where(north_east != 0);
    const uint8 kappa = predicted_exponents(group->rho, max(north_west, north_east));

    GroupCode code;
    code.bounds = max(kappa, group->largest_exponent);
    code.offsets = code.bounds - kappa;
    code.asks_mel = ones_where(exists & (context == 0));
    uint8 at_bound = 0;
    EACH_SAMPLE(n) at_bound |= convert_uint8(group->odd[n] >> CONVERT(MAGNITUDE8, code.bounds - 1)) << n;
    uint entries[8];
    vstore8(context << 8 | group->rho << 4 | (at_bound & as_uint8(code.offsets != 0)), 0, entries);
    UNROLLED for (uint quad = 0; quad < 8; ++quad) entries[quad] = codewords[entries[quad]];
    code.entries = vload8(0, entries) & as_uint8(exists);
    return code;
}

// A pair has up to three symbols: one for each quad, and in the first row one for their offsets.
INLINE void put_group_mel(MelWriter* mel, const Group* group, const GroupCode* code, bool first_row) {
    // Bits from 16 on are for the symbols that are ones.
    uint8 symbols = (code->asks_mel | (code->asks_mel & ones_where(group->rho != 0)) << 16)
                    << (uint8)(0, 1, 3, 4, 6, 7, 9, 10);
    if (first_row) {
        const uint8 smaller = min(code->offsets, code->offsets.s10325476);
        symbols |= (ones_where(smaller > 0) | ones_where(smaller > 2) << 16) << (uint8)(2, 2, 5, 5, 8, 8, 11, 11);
    }
    const uint all = union_of(symbols);
    if (all != 0) put_mel(mel, all & 0xFFFF, all >> 16);
}

INLINE void put_group_vlc(ByteWriter* vlc, __global const uint* offset_codes, const GroupCode* code) {
    const uint8 words = code->entries >> encoded_codeword_shift,
                lengths = code->entries >> encoded_length_shift & encoded_length_mask;
    uint both_words[4], both_lengths[4], both_offsets[4];
    vstore4(words.even | words.odd << lengths.even, 0, both_words);
    vstore4(lengths.even + lengths.odd, 0, both_lengths);
    vstore4(64 * code->offsets.even + code->offsets.odd, 0, both_offsets);
    for (uint pair = 0; pair < 4; ++pair) {
        const uint offsets = offset_codes[both_offsets[pair]];
        put_vlc(vlc, both_words[pair] | (ulong)(offsets & u_codes_bits) << both_lengths[pair],
                both_lengths[pair] + (offsets >> u_codes_length_shift));
    }
}

INLINE void put_group_magsgn(ByteWriter* magsgn, uint capacity, const Group* group, const GroupCode* code) {
    uint8 lengths[4];
    MAGNITUDE8 values[4];
    EACH_SAMPLE(n) {
        lengths[n] = (code->bounds & -(group->rho >> n & 1)) - (code->entries >> 8 * n & 1);
        values[n] = low_bits_of_each(group->value[n], lengths[n]);
    }
    if (union_of(ones_where(code->bounds > NARROW_BOUND)) == 0) {
        const uint8 left = convert_uint8(values[0]) | convert_uint8(values[1]) << lengths[0];
        const uint8 right = convert_uint8(values[2]) | convert_uint8(values[3]) << lengths[2];
        uint lefts[8], rights[8], left_counts[8], counts[8];
        vstore8(left, 0, lefts);
        vstore8(right, 0, rights);
        vstore8(lengths[0] + lengths[1], 0, left_counts);
        vstore8(lengths[0] + lengths[1] + lengths[2] + lengths[3], 0, counts);
        for (uint quad = 0; quad < 8; ++quad)
            put_magsgn(magsgn, capacity, lefts[quad] | (ulong)rights[quad] << left_counts[quad], counts[quad]);
        return;
    }
    MAGNITUDE bits[4][8];
    uint counts[4][8];
    EACH_SAMPLE(n) vstore8(values[n], 0, bits[n]), vstore8(lengths[n], 0, counts[n]);
    for (uint i = 0; i < 32; ++i) {
        const uint count = counts[i % 4][i / 4];
        put_magsgn(magsgn, capacity, (uint)bits[i % 4][i / 4], min(count, 32u));
        if (INDEX_BITS == 64) put_magsgn(magsgn, capacity, (ulong)bits[i % 4][i / 4] >> 32, max(count, 32u) - 32);
    }
}

INLINE uint encode_block(__global const struct HtEncodeTables* tables, const struct HtEncodeJob* job,
                         __global const INDEX* block, __global uchar* buffer) {
    const uint pairs = (job->width + 3) / 4 * ((job->height + 1) / 2) + stream_end_pairs;
    const uint magsgn_capacity = job->capacity - pairs * (mel_bytes_per_pair + vlc_bytes_per_pair);
    ByteWriter magsgn = {buffer, 0, 0, 0, 0};
    MelWriter mel = mel_writer(buffer + magsgn_capacity);
    // The VLC stream starts with the four bits of Scup, which read as ones.
    ByteWriter vlc = {buffer + job->capacity, 0, 0xF, 4, 0xFF};
    Borders above;
    clear_borders(&above, job->width);

    bool is_blank = true;
    for (uint y = 0; y < job->height; y += 2) {
        uint rho_before = 0, x = 0;
        MAGNITUDE bottom_before = 0;
        for (; x < job->width; x += 16) {
            const SIGNED16 upper = load_row(block, job, x, y), lower = load_row(block, job, x, y + 1);
            const SIGNED8 samples[4] = {upper.even, lower.even, upper.odd, lower.odd};
            const Group group = make_group(samples, job->dropped_planes);
            const uint8 north_west = borders_from(&above, x / 2), north_east = borders_from(&above, x / 2 + 1);
            const int8 overflows = group.largest_exponent > job->planes - job->dropped_planes + 1u;
            const uint found = union_of(group.rho | (north_west | north_east) << 4 | as_uint8(overflows) << 31);
            if (found >> 31) return length_of_overflow;
            if ((found | rho_before) == 0) {
                mel_zeros(&mel, min(8u, (job->width - x + 1) / 2));
                continue;
            }

            const GroupCode code = code_group(tables->codewords[y == 0], &group, x + 2 * QUAD_NUMBERS < job->width,
                                              y == 0, rho_before, north_west, north_east);
            put_group_mel(&mel, &group, &code, y == 0);
            put_group_vlc(&vlc, (__global const uint*)tables->u_codes[y == 0], &code);
            if (found % 16 != 0) put_group_magsgn(&magsgn, magsgn_capacity, &group, &code);
            set_borders(&above, x / 2, bottom_before, group.odd[1], group.odd[3]);
            bottom_before = group.odd[3].s7;
            rho_before = group.rho.s7;
            is_blank = false;
        }
        above.exponents[x / 2] = exponent_of(bottom_before);
    }
    return is_blank ? 0 : join_streams(&magsgn, &mel, &vlc);
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void encode_solo(
    __global const struct HtEncodeTables* restrict tables, __global const struct HtEncodeJob* restrict jobs,
    uint first_job, uint only_uncoded, __global const INDEX* restrict indices, __global uchar* restrict bytes,
    __global ushort* restrict lengths) {
    const uint index = first_job + get_global_id(0);
    const struct HtEncodeJob job = jobs[index];
    if (only_uncoded && lengths[index] != length_of_uncoded) return;
    lengths[index] = encode_block(tables, &job, indices + job.indices, bytes + job.bytes);
}
