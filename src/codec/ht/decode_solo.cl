// The second half of decoding a cleanup pass, MagSgn, with one work-item for each block.

#include "codec/ht/records.cl"

typedef struct {
    __global const uchar* bytes;
    int next, end;
    ulong bits;
    uint held, width;
} MagSgnReader;

// Up to 32 bits, with others after them. Past the end come bytes of 0xFF.
INLINE uint take_bits(MagSgnReader* reader, uint count) {
    while (reader->held < count) {
        const uint byte = reader->next < reader->end ? reader->bytes[reader->next] : 0xFF;
        ++reader->next;
        reader->bits |= (ulong)low_bits(byte, reader->width) << reader->held;
        reader->held += reader->width;
        reader->width = byte == 0xFF ? 7 : 8;
    }
    const uint bits = reader->bits;
    reader->bits >>= count;
    reader->held -= count;
    return bits;
}

INLINE MAGNITUDE read_value(MagSgnReader* reader, QuadShape shape, uint sample) {
    const uint count = byte_of(shape.lengths, sample);
    MAGNITUDE bits = take_bits(reader, min(count, 32u));
#if INDEX_BITS == 64
    bits |= (ulong)take_bits(reader, max(count, 32u) - 32) << 32;
#endif
    return value_of(shape, sample, bits);
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void decode_solo(
    __global const struct HtDecodeJob* restrict jobs, uint first_job,
    __global const struct HtCleanup* restrict cleanups, __global const uchar* restrict bytes,
    __global const ushort* restrict records, __global INDEX* restrict indices, __global uint* restrict fault) {
    const uint index = first_job + get_global_id(0);
    const struct HtDecodeJob job = jobs[index];
    const struct HtCleanup cleanup = cleanups[index];
    const int magsgn_length = read_magsgn_length(bytes + cleanup.offset, cleanup);
    MagSgnReader reader = {bytes + cleanup.offset, 0, magsgn_length, 0, 0, 8};
    bool corrupt = false;

    // For each border between quads, the larger exponent of the two samples beside it in the row above.
    uchar above[MAX_QUADS + 1];
    for (uint i = 0; i <= (job.width + 1) / 2; ++i) above[i] = 0;

    records += 8 * job.records;
    for (uint y = 0; y < job.height; y += 2, records += 8 * record_groups(&job)) {
        MAGNITUDE left_bottom = 0;
        uint quad = 0;
        for (; 2 * quad < job.width; ++quad) {
            const uint record = magsgn_length < 0 ? 0 : records[quad];
            MAGNITUDE4 values = 0;
            SIGNED4 decoded = 0;
            if (record != 0) {
                const QuadShape shape = shape_of(record, max(above[quad], above[quad + 1]),
                                                 outside_pattern(&job, 2 * quad, y), cleanup, &corrupt);
                values.s0 = read_value(&reader, shape, 0);
                values.s1 = read_value(&reader, shape, 1);
                values.s2 = read_value(&reader, shape, 2);
                values.s3 = read_value(&reader, shape, 3);
                decoded = indices_of(shape, values, cleanup.plane, job.half_steps);
            }
            store_quad(indices, &job, 2 * quad, y, decoded);
            above[quad] = exponent_of(left_bottom | values.s1);
            left_bottom = values.s3;
        }
        above[quad] = exponent_of(left_bottom);
    }
    if (cleanup.length != 0 && (corrupt || magsgn_length < 0 || reader.next > magsgn_length + 1)) {
        report_fault(fault, index);
    }
}
