// A cell with the samples around it, as the coding passes see it.

#include "codec/mq/cells.cl"

// A window has a byte for each of six columns, and six rows in each. Shifted by the place of one of the cell's samples,
// it starts with that sample's neighbourhood.
#define WINDOW_SHIFT 9
// The same for a whole column, from its top sample.
#define COLUMN_NEIGHBOURHOOD 0x3F3F3F
// Times a sample's bit in a mask: its neighbours that come after it.
#define LATER_NEIGHBOURS 0x382

// One of a state's two masks, in the six rows of a window.
INLINE uint with_rows_around(uint above, uint own, uint below) {
    return (above >> 3 & TOP_ROW) | (own & ALL_SAMPLES) << 1 | (below & TOP_ROW) << 5;
}

INLINE ulong next_window(ulong before, uint own, uint right) {
    return upsample(funnel(own, right, 24), own << 8 | (uchar)(before >> 32));
}

INLINE uint inside_of(ulong window) {
    return (uint)(window >> WINDOW_SHIFT) & ALL_SAMPLES;
}

INLINE bool is_empty(ulong window) {
    return window << 16 == 0;
}

INLINE uint around(ulong window, uint place) {
    return funnel(window, window >> 32, place);
}

INLINE uint with_a_neighbour(ulong window) {
    const uint beside = (uint)window | (uint)(window >> 16), row = beside | (uint)(window >> 8);
    return (row | beside >> 1 | row >> 2) & ALL_SAMPLES;
}

typedef struct {
    ulong significant, negative;  // Windows.
    uint present, visited, refined;
    uint ones;  // Of this plane. The encoder knows them all, and the decoder adds those that refine.
} Cell;
