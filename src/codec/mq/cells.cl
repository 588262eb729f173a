// A block's scratch. A mask of a cell has a byte for each column, whose low four bits are the rows: so bits count up
// in the order of the scan.

#include "codec/mq/jobs.h"
#include "device/team.cl"

#define ALL_SAMPLES 0x0F0F0F0Fu
#define TOP_ROW 0x01010101u
// The bits of the samples, row by row.
#define SAMPLE_PLACES 0, 8, 16, 24, 1, 9, 17, 25, 2, 10, 18, 26, 3, 11, 19, 27

// Each word holds two masks, the second shifted by four.
typedef struct __attribute__((aligned(8))) {
    uint significant_negative;
    uint visited_refined;  // By this plane's significance pass; by any refinement pass.
} CellState;

typedef struct {
    uint columns, stripes;
    __global CellState* bordered;
    __global ushort* planes;
} Cells;

INLINE Cells cells_of(const struct MqBlock* block, __global CellState* scratch) {
    __global CellState* own = scratch + block->scratch;
    const Cells cells = {cells_along(block->width), cells_along(block->height), own,
                         (__global ushort*)(own + bordered_cells(block->width, block->height))};
    return cells;
}

INLINE __global CellState* state_at(const Cells* cells, uint column, uint stripe) {
    return cells->bordered + (stripe + 1) * (cells->columns + 1) + column;
}

INLINE __global ushort* plane_at(const Cells* cells, uint plane) {
    return cells->planes + plane * cells->columns * cells->stripes;
}

// Planes hold masks in half the room.
INLINE ushort packed(uint mask) {
    return mask | mask >> 12;
}

INLINE uint unpacked(uint bits) {
    return (bits | bits << 12) & ALL_SAMPLES;
}
