#include "image/conversion.cl"

// The source pixel that holds the centre of a new one.
INLINE int nearest(int own, int from, int to) {
    return from == to ? own : (2 * (ulong)own + 1) * from / (2 * (ulong)to);
}

PIXEL_KERNEL void resample_nearest(Position at, INPUT(source), OUTPUT(target)) {
    carry_pixel(PASS(source), PASS(target), nearest(at.x, width_of(source), width_of(target)),
                nearest(at.y, height_of(source), height_of(target)), nearest(at.z, depth_of(source), depth_of(target)));
}
