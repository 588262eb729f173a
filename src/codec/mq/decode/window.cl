// A cell with the samples around it, as the coding passes see it. A window has a byte for each of six columns:
//
//     0 |  8 16 24 32 | 40
//     --+-------------+---
//     1 |  9 17 25 33 | 41
//     2 | 10 18 26 34 | 42
//     3 | 11 19 27 35 | 43
//     4 | 12 20 28 36 | 44
//     --+-------------+---
//     5 | 13 21 29 37 | 45
//
// Shifted down by a sample's bit in the cell's masks, it starts with that sample's neighbourhood.

#include "codec/mq/decode/cells.cl"

#define WINDOW_SHIFT 9
// The neighbourhood of a whole column, from its top sample.
#define COLUMN_NEIGHBOURHOOD 0x3F3F3F
// Times a sample in a mask: its neighbours that come after it in the scan.
#define LATER_NEIGHBOURS 0x382

// The first masks of three cells in a column, as the six rows of a window.
INLINE uint with_rows_around(uint above, uint own, uint below) {
    return (above >> 3 & TOP_ROW) | first_mask(own) << 1 | (below & TOP_ROW) << 5;
}

// Moves on by a cell. `own` and `right` have their six rows.
INLINE ulong next_window(ulong before, uint own, uint right) {
    return upsample(funnel(own, right, 24), own << 8 | (uchar)(before >> 32));
}

INLINE uint inside_of(ulong window) {
    return (uint)(window >> WINDOW_SHIFT) & ALL_SAMPLES;
}

// For samples that it does not have yet.
INLINE ulong with_samples(ulong window, uint samples) {
    return window + ((ulong)samples << WINDOW_SHIFT);
}

INLINE bool is_empty(ulong window) {
    return window << 16 == 0;
}

INLINE uint neighbourhood_of(ulong window, uint bit) {
    return funnel(window, window >> 32, bit);
}

INLINE uint with_a_neighbour(ulong window) {
    const uint beside = (uint)window | (uint)(window >> 16), row = beside | (uint)(window >> 8);
    return (row | beside >> 1 | row >> 2) & ALL_SAMPLES;
}

typedef struct {
    ulong significant, negative;  // Windows.
    uint present;                 // The samples within the block.
    uint visited, refined;
} Cell;
