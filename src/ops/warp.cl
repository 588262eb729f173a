// The rows of the matrix that takes the target's coordinates to the source's. An affine one has a `depth` of (0, 0, 1),
// which IS_AFFINE promises.

#include "ops/sample_at.cl"

INLINE float row_times(float3 row, Position at) {
    return fma(row.x, at.x, fma(row.y, at.y, row.z));
}

PIXEL_KERNEL void warp(Position at, INPUT(source), OUTPUT(target), float3 across, float3 down, float3 depth) {
    float2 place = (float2)(row_times(across, at), row_times(down, at));
#ifndef IS_AFFINE
    if (depth.x != 0 || depth.y != 0) {
        const float divisor = row_times(depth, at);
        if (!(divisor > 0)) return;
        place /= divisor;
    }
#endif
    carry_sample(PASS(source), PASS(target), place);
}
