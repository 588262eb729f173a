// The second half of decoding a cleanup pass, MagSgn, with one work-item for each block.

#include "codec/ht/groups_solo.cl"
#include "codec/ht/records.cl"

typedef struct {
    __global const uchar* bytes;
    int next, end;
    ulong bits;
    int held;  // Negative once more bits were taken than the stream has.
    uint width;
} MagSgnReader;

// Up to 56 bits, with others after them. One byte of 0xFF follows the stream's last.
INLINE ulong take_bits(MagSgnReader* reader, uint count) {
    const ulong word = reader->next + 8 <= reader->end
                           ? as_ulong(UNALIGNED(const __global, uchar8, reader->bytes + reader->next))
                           : ~0UL;
    if (!has_byte_with(word, ~0UL) && reader->width == 8) {
        // The part of a byte that does not count yet is added again later, which changes nothing.
        reader->bits |= word << reader->held;
        reader->next += (63u - reader->held) / 8;
        reader->held |= 56;
    } else {
        for (; reader->held < 56 && reader->next <= reader->end; ++reader->next) {
            const uint byte = reader->next < reader->end ? reader->bytes[reader->next] : 0xFF;
            reader->bits |= (ulong)low_bits(byte, reader->width) << reader->held;
            reader->held += reader->width;
            reader->width = byte == 0xFF ? 7 : 8;
        }
    }
    const ulong bits = reader->bits;
    reader->bits >>= count;
    reader->held -= count;
    return bits;
}

// Gives strings that start with each sample's bits.
INLINE void read_group(MagSgnReader* reader, uint8 bounds, const uint8* lengths, MAGNITUDE8* strings) {
    if (union_of(ones_where(bounds > NARROW_BOUND)) == 0) {
        uint lefts[8], rights[8], left_counts[8], counts[8];
        vstore8(lengths[0] + lengths[1], 0, left_counts);
        vstore8(lengths[0] + lengths[1] + lengths[2] + lengths[3], 0, counts);
        UNROLLED for (uint quad = 0; quad < 8; ++quad) {
            const ulong bits = take_bits(reader, counts[quad]);
            lefts[quad] = bits;
            rights[quad] = bits >> left_counts[quad];
        }
        strings[0] = CONVERT(MAGNITUDE8, vload8(0, lefts));
        strings[1] = CONVERT(MAGNITUDE8, vload8(0, lefts) >> lengths[0]);
        strings[2] = CONVERT(MAGNITUDE8, vload8(0, rights));
        strings[3] = CONVERT(MAGNITUDE8, vload8(0, rights) >> lengths[2]);
        return;
    }
    MAGNITUDE bits[4][8];
    uint counts[4][8];
    EACH_SAMPLE(n) vstore8(lengths[n], 0, counts[n]);
    for (uint i = 0; i < 32; ++i) {
        const uint count = counts[i % 4][i / 4];
        bits[i % 4][i / 4] = (uint)take_bits(reader, min(count, 32u));
        if (INDEX_BITS == 64) bits[i % 4][i / 4] |= take_bits(reader, max(count, 32u) - 32) << 32;
    }
    EACH_SAMPLE(n) strings[n] = vload8(0, bits[n]);
}

// Gives the samples' MagSgn values and their indices, as records.cl does for one quad. Returns whether all is valid.
INLINE bool decode_group(MagSgnReader* reader, uint8 records, uint8 largest_above, uint8 outside,
                         struct HtCleanup cleanup, uint half_steps, MAGNITUDE8* values, SIGNED8* indices) {
    const uint8 known = records & 15, other = records >> 4 & 15, rho = known | other;
    const uint8 claimed = predicted_exponents(rho, largest_above) + (records >> 8);
    const uint8 bounds = min(claimed, (uint8)cleanup.exponent_limit);
    uint8 lengths[4];
    EACH_SAMPLE(n) lengths[n] = (bounds & -(rho >> n & 1)) - (known >> n & 1);
    read_group(reader, bounds, lengths, values);
    EACH_SAMPLE(n) {
        const MAGNITUDE8 top_bit = CONVERT(MAGNITUDE8, (known & other) >> n & 1) << CONVERT(MAGNITUDE8, lengths[n]);
        values[n] = low_bits_of_each(values[n], lengths[n]) | top_bit;
        const MAGNITUDE8 magnitude = ((values[n] | 1) + 2) << cleanup.plane >> (1 - half_steps), sign = values[n] & 1;
        indices[n] = JOIN(as_, SIGNED8)(((magnitude ^ -sign) + sign) & -CONVERT(MAGNITUDE8, rho >> n & 1));
    }
    return union_of((claimed ^ bounds) | (rho & outside)) == 0;
}

// The even and odd columns of a row from x on, as far as they lie in the block.
INLINE void store_row(__global INDEX* block, const struct HtDecodeJob* job, uint x, uint y, SIGNED8 even, SIGNED8 odd) {
    if (y >= job->height) return;
    __global INDEX* row = block + (long)y * job->row_step + x;
    // The block to the right is likely the next one.
    fetch_ahead(row + job->width);
    const INDEX16 all = CONVERT(INDEX16, (SIGNED16)(even, odd)).s08192a3b4c5d6e7f;
    if (x + 16 <= job->width) {
        UNALIGNED(__global, INDEX16, row) = all;
        return;
    }
    INDEX each[16];
    vstore16(all, 0, each);
    for (uint i = 0; i < job->width - x; ++i) row[i] = each[i];
}

// Returns whether the block is valid.
INLINE bool decode_magsgn(const struct HtDecodeJob job, struct HtCleanup cleanup, __global const uchar* restrict bytes,
                          __global const ushort8* restrict records, __global INDEX* restrict indices) {
    const int pcup = read_pcup(bytes + cleanup.offset, cleanup);
    MagSgnReader reader = {bytes + cleanup.offset, 0, pcup, 0, 0, 8};
    Borders above;
    clear_borders(&above, job.width);
    bool is_valid = pcup >= 0;

    for (uint y = 0; y < job.height; y += 2) {
        MAGNITUDE bottom_before = 0;
        uint x = 0;
        for (; x < job.width; x += 16, ++records) {
            const uint8 group = pcup < 0 ? (uint8)0 : convert_uint8(*records);
            MAGNITUDE8 values[4] = {0};
            SIGNED8 decoded[4] = {0};
            if (union_of(group) != 0) {
                const uint8 largest_above = max(borders_from(&above, x / 2), borders_from(&above, x / 2 + 1));
                const uint8 outside =
                    12 * ones_where(x + 2 * QUAD_NUMBERS + 1 >= job.width) | (y + 1 < job.height ? 0u : 10u);
                is_valid &=
                    decode_group(&reader, group, largest_above, outside, cleanup, job.half_steps, values, decoded);
            }
            store_row(indices + job.indices, &job, x, y, decoded[0], decoded[2]);
            store_row(indices + job.indices, &job, x, y + 1, decoded[1], decoded[3]);
            set_borders(&above, x / 2, bottom_before, values[1], values[3]);
            bottom_before = values[3].s7;
        }
        above.exponents[x / 2] = exponent_of(bottom_before);
    }
    return cleanup.length == 0 || (is_valid && reader.held >= 0);
}

#ifdef ON_HOST

#include "codec/ht/quad_reader.cl"

// Both halves at once, so that the records stay in the core's cache. A block of 4x1024 has the most.
__kernel void decode_cleanups(__global const struct HtDecodeTables* restrict tables,
                              __global const struct HtDecodeJob* restrict jobs,
                              __global const struct HtCleanup* restrict cleanups, __global const uchar* restrict bytes,
                              __global INDEX* restrict indices, __global uint* restrict fault) {
    const uint index = get_global_id(0);
    const struct HtDecodeJob job = jobs[index];
    uint4 records[512];
    ushort above[ROW_GROUPS];
    const bool has_quads = read_quads(tables, &job, cleanups[index], bytes, above, AS_GLOBAL(uint4, records));
    if (!decode_magsgn(job, cleanups[index], bytes, AS_GLOBAL(ushort8, records), indices) || !has_quads)
        report_fault(fault, index);
}

#else

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void decode_solo(
    __global const struct HtDecodeJob* restrict jobs, uint first_job,
    __global const struct HtCleanup* restrict cleanups, __global const uchar* restrict bytes,
    __global const ushort8* restrict records, __global INDEX* restrict indices, __global uint* restrict fault) {
    const uint index = first_job + get_global_id(0);
    const struct HtDecodeJob job = jobs[index];
    if (!decode_magsgn(job, cleanups[index], bytes, records + job.records, indices)) report_fault(fault, index);
}

#endif
