// Between a frame as a file stores it and plain samples.

#include "image/staging/packing.h"

// Between big-endian and little-endian samples of 16 bits, in place. A work-item for each 32 bytes.
__kernel void swap_bytes(__global uchar* frames, ulong offset) {
    __global ushort16* samples = (__global ushort16*)(frames + offset) + get_global_id(0);
    *samples = *samples << (ushort16)8 | *samples >> (ushort16)8;
}

// A work-item for each sample.
__kernel void unpack(struct PackingJob job, __global uchar* frames, ulong stored_offset, ulong plain_offset) {
    __global const uchar* restrict stored = frames + stored_offset;
    __global uchar* restrict plain = frames + plain_offset;
    const ulong index = get_global_id(0), row = index / job.row_samples;
    if (row >= job.rows) return;
    const uint sample = stored_sample(job, stored, row, index - row * job.row_samples);
    if (job.sample_bytes == 2) {
        ((__global ushort*)plain)[index] = sample;
    } else {
        plain[index] = sample;
    }
}

// Zero in the padding.
INLINE uint plain_sample(struct PackingJob job, __global const uchar* plain, ulong row, ulong column) {
    if (column >= job.row_samples) return 0;
    const ulong index = row * job.row_samples + column;
    return job.sample_bytes == 2 ? ((__global const ushort*)plain)[index] : plain[index];
}

// A work-item for each word.
__kernel void pack(struct PackingJob job, __global uchar* frames, ulong plain_offset, ulong stored_offset) {
    __global const uchar* restrict plain = frames + plain_offset;
    __global uchar* restrict stored = frames + stored_offset;
    const ulong index = get_global_id(0), rows_before = index / job.row_words;
    if (rows_before >= job.rows) return;
    const ulong row = stored_row(job, rows_before), place = index - rows_before * job.row_words;

    uint word = 0;
    for (int field = 0; field < job.fields_per_word; ++field) {
        const uint sample = plain_sample(job, plain, row, place * job.fields_per_word + field);
        word |= sample << (job.first_shift + field * job.shift_step);
    }
    if (job.fields_per_word == 0) {
        ulong column = place * 32 / job.field_bits;
        for (int shift = -(int)(place * 32 % job.field_bits); shift < 32; shift += job.field_bits) {
            const uint sample = plain_sample(job, plain, row, column++);
            word |= shift < 0 ? sample >> -shift : sample << shift;
        }
    }
    for (uint byte = 0; byte < job.word_bytes; ++byte)
        stored[index * job.word_bytes + byte] = word >> byte_shift(job, byte);
}
