// How a team goes through a block's indices 16 bytes at a time, as many rows in a step as it has lanes for.

#include "codec/indices.cl"
#include "device/team.cl"

#define INDICES_IN_VECTOR (128 / INDEX_BITS)

INLINE bool has_whole_vectors(uint first_index, uint row_step, uint width) {
    return (first_index | row_step | width) % INDICES_IN_VECTOR == 0;
}

// A lane's vector in the first step. It may lie beyond the block.
typedef struct {
    uint x, y, step_rows;
} VectorPlace;

INLINE VectorPlace vector_place(Team team, uint width) {
    const uint row_lanes_log2 = bit_length(width / INDICES_IN_VECTOR - 1);
    const VectorPlace place = {INDICES_IN_VECTOR * low_bits(team.lane, row_lanes_log2), team.lane >> row_lanes_log2,
                               LANES >> row_lanes_log2};
    return place;
}
