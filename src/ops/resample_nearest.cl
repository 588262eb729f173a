#include "image/conversion.cl"
#include "ops/axis_scale.h"

INLINE int nearest(int own, int from, int to) {
    const struct AxisScale scale = {from, to, filter_nearest};
    return from == to ? own : first_source(scale, own);
}

PIXEL_KERNEL void resample_nearest(Position at, INPUT(source), OUTPUT(target)) {
    carry_pixel(PASS(source), PASS(target), nearest(at.x, width_of(source), width_of(target)),
                nearest(at.y, height_of(source), height_of(target)), nearest(at.z, depth_of(source), depth_of(target)));
}
