// Where a stored frame's samples lie in its words. Both C++ and OpenCL C read this file.
#pragma once

#ifdef __cplusplus
#include <cstdint>

#define STORED_BYTE const uint8_t
#define PACKING_FUNCTION inline

namespace pelwave::detail {
#else
#define STORED_BYTE __global const uint8_t
#define PACKING_FUNCTION INLINE
#endif

struct PackingJob {
    uint64_t rows;
    uint64_t row_samples;
    uint64_t row_words;  // With the padding.
    uint32_t word_bytes;
    uint32_t field_bits;
    uint32_t fields_per_word;  // 0 where fields run on from word to word.
    int32_t first_shift;
    int32_t shift_step;
    uint32_t big_endian;
    uint32_t bottom_up;
    uint32_t sample_bytes;  // On the plain side.
};

// Its own inverse.
PACKING_FUNCTION uint64_t stored_row(struct PackingJob job, uint64_t row) {
    return job.bottom_up ? job.rows - 1 - row : row;
}

PACKING_FUNCTION uint32_t byte_shift(struct PackingJob job, uint32_t byte) {
    return 8 * (job.big_endian ? job.word_bytes - 1 - byte : byte);
}

PACKING_FUNCTION uint32_t stored_word(struct PackingJob job, STORED_BYTE* stored, uint64_t index) {
    uint32_t word = 0;
    for (uint32_t byte = 0; byte < job.word_bytes; ++byte)
        word |= (uint32_t)stored[index * job.word_bytes + byte] << byte_shift(job, byte);
    return word;
}

PACKING_FUNCTION uint32_t stored_sample(struct PackingJob job, STORED_BYTE* stored, uint64_t row, uint64_t column) {
    const uint64_t start = stored_row(job, row) * job.row_words;
    const uint32_t mask = (1U << job.field_bits) - 1;
    if (job.fields_per_word > 0) {
        const int32_t shift = job.first_shift + (int32_t)(column % job.fields_per_word) * job.shift_step;
        return stored_word(job, stored, start + column / job.fields_per_word) >> shift & mask;
    }
    const uint64_t word = start + column * job.field_bits / 32;
    const uint32_t shift = column * job.field_bits % 32;
    const uint32_t rest = shift + job.field_bits > 32 ? stored_word(job, stored, word + 1) << (32 - shift) : 0;
    return (stored_word(job, stored, word) >> shift | rest) & mask;
}

#ifdef __cplusplus
}
#endif
