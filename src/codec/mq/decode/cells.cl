// A block's scratch while it is decoded. A cell is four columns of a stripe. Its masks have a byte for each column, so
// that their bits count up in the order of the scan (T.800, figure D.1):
//
//     0  8 16 24
//     1  9 17 25
//     2 10 18 26
//     3 11 19 27

#include "codec/mq/jobs.h"
#include "device/team.cl"

#define ALL_SAMPLES 0x0F0F0F0Fu
#define TOP_ROW 0x01010101u
#define BITS_ROW_BY_ROW 0, 8, 16, 24, 1, 9, 17, 25, 2, 10, 18, 26, 3, 11, 19, 27

// Each word holds two masks, the second in the upper halves of its bytes.
typedef struct __attribute__((aligned(8))) {
    uint significant_negative;
    uint visited_refined;  // By the last significance propagation pass; by any refinement pass.
} CellState;

INLINE uint first_mask(uint pair) {
    return pair & ALL_SAMPLES;
}

INLINE uint second_mask(uint pair) {
    return pair >> 4 & ALL_SAMPLES;
}

INLINE uint pair_of(uint first, uint second) {
    return first + second * 16;
}

// Bit-planes hold a mask in 16 bits.
INLINE ushort packed(uint mask) {
    return mask | mask >> 12;
}

INLINE uint unpacked(uint bits) {
    return (bits | bits << 12) & ALL_SAMPLES;
}

// A team's scratch is the cells' states within a border, and then their bit-planes from the first down. Each entry is
// there for every lane in turn. The steps are in entries.
typedef struct {
    uint columns, stripes;  // The block's own.
    uint column_step, stripe_step, plane_stripe_step, plane_step;
    __global CellState* states;
    __global ushort* planes;
} Cells;

INLINE Cells cells_of(const struct MqBlock* block, const struct MqTeam* team, uint lane, __global CellState* scratch) {
    const uint lanes = LANES == 1 ? 1 : team->lanes;
    __global CellState* states = scratch + team->scratch;
    const Cells cells = {cells_along(block->width),
                         stripes_of(block->height),
                         lanes,
                         lanes * (team->columns + 1),
                         lanes * team->columns,
                         lanes * team->columns * team->stripes,
                         states + lane,
                         (__global ushort*)(states + lanes * bordered_size(team->columns, team->stripes)) + lane};
    ASSERT(lane < lanes && cells.columns <= team->columns && cells.stripes <= team->stripes);
    return cells;
}

// Stripes -1 and `stripes` are the border.
INLINE __global CellState* states_of_stripe(const Cells* cells, uint stripe) {
    return cells->states + (stripe + 1) * cells->stripe_step;
}

INLINE __global ushort* plane_of_stripe(const Cells* cells, uint plane, uint stripe) {
    return cells->planes + (plane * cells->plane_step + stripe * cells->plane_stripe_step);
}

// The states, and the first plane. Significance propagation passes fill the other planes.
INLINE void clear_cells(const Cells* cells) {
    const CellState empty = {0, 0};
    for (uint i = 0; i <= (cells->stripes + 2) * cells->stripe_step; i += cells->column_step) cells->states[i] = empty;
    for (uint i = 0; i < cells->stripes * cells->plane_stripe_step; i += cells->column_step) cells->planes[i] = 0;
}
