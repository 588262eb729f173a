// The encoder knows every bit in advance, so it forms the contexts of 32 samples at once, by logic on stripe words.
// A stripe word has a bit for each sample of eight columns, counting up in the order of the scan (T.800, figure D.1):
//
//     0  4  8 12 16 20 24 28
//     1  5  9 13 17 21 25 29
//     2  6 10 14 18 22 26 30
//     3  7 11 15 19 23 27 31
//
// A bitmap is the words of a block within a border of zeros.

#include "codec/mq/jobs.h"
#include "device/team.cl"

#define TOP_ROW 0x11111111u
#define BOTTOM_ROW 0x88888888u
#define ALL_SAMPLES 0xFFFFFFFFu

typedef struct {
    uint width, height;
    uint columns, words;
    uint inverse_columns;  // In 65536ths, which is exact enough for 256 words.
    uint seen_below;       // The samples that see the next stripe: none in causal mode (T.800, D.7).
} WordGrid;

INLINE WordGrid word_grid_of(const struct MqBlock* block) {
    const uint columns = words_along(block->width);
    const WordGrid grid = {block->width,
                           block->height,
                           columns,
                           columns * stripes_of(block->height),
                           0xFFFF / columns + 1,
                           (block->style & mq_causal) != 0 ? 0 : BOTTOM_ROW};
    return grid;
}

typedef struct {
    uint index;  // In the order of the scan.
    uint column, stripe;
    uint in_bitmap;
    uint present;  // The samples within the block.
} Word;

// A lane beyond the last word gets the first, with no sample present.
INLINE Word word_at(const WordGrid* grid, uint wanted) {
    const uint index = wanted < grid->words ? wanted : 0;
    const uint stripe = index * grid->inverse_columns >> 16, column = index - stripe * grid->columns;
    ASSERT(column < grid->columns);
    const uint rows = low_bits(15, min(grid->height - 4 * stripe, 4u)) * TOP_ROW;
    const uint present = rows >> 4 * (8 - min(grid->width - 8 * column, 8u));
    const Word word = {index, column, stripe, index + stripe + grid->columns + 2, wanted < grid->words ? present : 0};
    return word;
}

INLINE uint choose(uint samples, uint for_them, uint for_others) {
    return (for_them & samples) | (for_others & ~samples);
}

// The top sample of each column that has any of these.
INLINE uint columns_with(uint samples) {
    samples |= samples >> 2;
    return (samples | samples >> 1) & TOP_ROW;
}

INLINE uint whole_columns(uint top_samples) {
    return 15 * top_samples;
}

// The samples that have one of these above them in their column.
INLINE uint below_any(uint samples) {
    return (samples << 1 & 14 * TOP_ROW) | (samples << 2 & 12 * TOP_ROW) | (samples << 3 & 8 * TOP_ROW);
}

// Each sample's bit in a field is that of its neighbour in that direction (T.800, figure D.2).
typedef struct {
    uint north_west, north, north_east, west, east, south_west, south, south_east;
} Neighbours;

INLINE uint from_west(TEAM_MEMORY const uint* word) {
    return funnel_up(word[-1], word[0], 4);
}

INLINE uint from_east(TEAM_MEMORY const uint* word) {
    return funnel(word[0], word[1], 4);
}

INLINE uint from_north(uint own, uint above) {
    return choose(TOP_ROW, above >> 3, own << 1);
}

INLINE uint from_south(const WordGrid* grid, uint own, uint below) {
    return (own >> 1 & ~BOTTOM_ROW) | (below << 3 & grid->seen_below);
}

INLINE Neighbours neighbours_in(const WordGrid* grid, TEAM_MEMORY const uint* bitmap, Word word) {
    TEAM_MEMORY const uint* own = bitmap + word.in_bitmap;
    TEAM_MEMORY const uint *above = own - (grid->columns + 1), *below = own + (grid->columns + 1);
    const uint west = from_west(own), east = from_east(own);
    const Neighbours all = {from_north(west, from_west(above)),
                            from_north(*own, *above),
                            from_north(east, from_east(above)),
                            west,
                            east,
                            from_south(grid, west, from_west(below)),
                            from_south(grid, *own, *below),
                            from_south(grid, east, from_east(below))};
    return all;
}

// What a sample sees during a pass: the neighbours that the scan has been to as they are after it, and the others as
// they were before.
INLINE Neighbours seen_during_pass(Neighbours before, Neighbours after) {
    const Neighbours seen = {
        after.north_west, after.north,      choose(TOP_ROW, after.north_east, before.north_east),
        after.west,       before.east,      choose(BOTTOM_ROW, before.south_west, after.south_west),
        before.south,     before.south_east};
    return seen;
}

INLINE Neighbours choose_neighbours(uint samples, Neighbours a, Neighbours b) {
    const Neighbours chosen = {choose(samples, a.north_west, b.north_west),
                               choose(samples, a.north, b.north),
                               choose(samples, a.north_east, b.north_east),
                               choose(samples, a.west, b.west),
                               choose(samples, a.east, b.east),
                               choose(samples, a.south_west, b.south_west),
                               choose(samples, a.south, b.south),
                               choose(samples, a.south_east, b.south_east)};
    return chosen;
}

INLINE uint with_one_beside(Neighbours all) {
    return all.north_west | all.west | all.south_west | all.north_east | all.east | all.south_east;
}

INLINE uint with_any(Neighbours all) {
    return with_one_beside(all) | all.north | all.south;
}

// Eight stripe words, or a byte for each sample: sample s has byte s / 8 of word s % 8.
typedef struct {
    uint words[8];
} BitMatrix;

// Turns the one form into the other. Bit k of a sample's byte is its bit in stripe word k.
INLINE void transpose(BitMatrix* matrix) {
    UNROLLED for (uint stage = 0; stage < 3; ++stage) {
        const uint distance = 4 >> stage;
        const uint kept = distance == 4 ? 0x0F0F0F0F : distance == 2 ? 0x33333333 : 0x55555555;
        UNROLLED for (uint low = 0; low < 8; ++low) {
            if ((low & distance) != 0) continue;
            const uint a = matrix->words[low], b = matrix->words[low + distance];
            matrix->words[low] = choose(kept, a, b << distance);
            matrix->words[low + distance] = choose(kept, a >> distance, b);
        }
    }
}

INLINE uchar byte_of_sample(const BitMatrix* bytes, uint sample) {
    return bytes->words[sample % 8] >> sample / 8 * 8;
}
