// Splits a block's indices into signs and bit-planes of stripe words. A lane reads back only the words that it wrote.

#include "codec/encode/index_runs.cl"
#include "codec/mq/encode/stripe_words.cl"

#define MAGNITUDE8 JOIN(MAGNITUDE, 8)

#ifdef TEAM_SOLO
#define PLANES __private
#else
#define PLANES __global
#endif

typedef struct {
    INDEX8 rows[4];
} WordIndices;

// Samples beyond the block's edges are zero.
INLINE WordIndices load_indices(const struct MqBlock* block, __global const INDEX* indices, Word word) {
    const long step = block->row_step;
    __global const INDEX* first = indices + block->indices + 4 * word.stripe * step + 8 * word.column;
    WordIndices loaded;
    if (word.present == ALL_SAMPLES && ((size_t)first | step * sizeof(INDEX)) % sizeof(INDEX8) == 0) {
        UNROLLED for (uint row = 0; row < 4; ++row) loaded.rows[row] = *(__global const INDEX8*)(first + row * step);
        return loaded;
    }
    UNROLLED for (uint row = 0; row < 4; ++row) loaded.rows[row] =
        load_loose_run(first + row * step, popcount(word.present >> row & TOP_ROW));
    return loaded;
}

// From the highest plane that has a one.
INLINE uint count_planes(Team team, const struct MqBlock* block, const WordGrid* grid, __global const INDEX* indices) {
    MAGNITUDE8 all = 0;
    for (uint index = team.lane; index < grid->words; index += LANES) {
        const WordIndices loaded = load_indices(block, indices, word_at(grid, index));
        UNROLLED for (uint row = 0; row < 4; ++row) all |= CONVERT(MAGNITUDE8, abs(loaded.rows[row]));
    }
    all.lo |= all.hi;
    return team_max(team, 8 * sizeof(MAGNITUDE) - clz(all.s0 | all.s1 | all.s2 | all.s3));
}

// Eight planes, from bit `lowest` up, of each index's magnitude with its sign below it.
INLINE BitMatrix planes_of(const WordIndices* loaded, uint lowest) {
    BitMatrix matrix;
    UNROLLED for (uint row = 0; row < 4; ++row) {
        const MAGNITUDE8 magnitudes = CONVERT(MAGNITUDE8, abs(loaded->rows[row]));
        const MAGNITUDE8 signs = CONVERT(MAGNITUDE8, loaded->rows[row]) >> (MAGNITUDE8)(8 * sizeof(MAGNITUDE) - 1);
        const uchar8 bytes = convert_uchar8((magnitudes + magnitudes + signs) >> (MAGNITUDE8)lowest);
        matrix.words[row] = as_uint(bytes.even);
        matrix.words[4 + row] = as_uint(bytes.odd);
    }
    transpose(&matrix);
    return matrix;
}

// Plane 0 is the least significant.
INLINE void split_planes(Team team, const struct MqBlock* block, const WordGrid* grid, __global const INDEX* indices,
                         uint count, TEAM_MEMORY uint* signs, PLANES uint* planes) {
    for (uint index = team.lane; index < grid->words; index += LANES) {
        const Word word = word_at(grid, index);
        const WordIndices loaded = load_indices(block, indices, word);
        UNROLLED_NEVER for (uint lowest = 0; lowest <= count; lowest += 8) {
            const BitMatrix eight = planes_of(&loaded, lowest);
            if (lowest == 0) signs[word.in_bitmap] = eight.words[0];
            UNROLLED for (uint k = 0; k < 8; ++k) {
                const uint plane = lowest + k - 1;  // The sign's wraps round.
                if (plane < count) planes[plane * grid->words + index] = eight.words[k];
            }
        }
    }
}
