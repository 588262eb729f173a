// Copies a box, or fills it from a short row that repeats. Unlike OpenCL's own copies it takes any steps.
// UNIT is the widest type that both sides are aligned to.

#include "image/box_copy.h"

INLINE long place(struct BoxSide side, long x, long y, long z, long plane) {
    return side.offset + x + y * side.row_step + z * side.slice_step + plane * side.plane_step;
}

__kernel void copy_box(struct BoxCopy box, __global const UNIT* restrict source, __global UNIT* restrict target) {
    const ulong unit = get_global_id(0);
    if (unit >= box.units) return;
    const ulong row = unit / box.width, slice = row / box.height;
    const long x = unit % box.width, y = row % box.height, z = slice % box.depth, plane = slice / box.depth;
    target[place(box.target, x, y, z, plane)] = source[place(box.source, x % box.period, y, z, plane)];
}
