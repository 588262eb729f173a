#include "ops/work_type.cl"

#define COMPONENT WORK
#define REVERSIBLE IS_EXACT
#include "ops/colour.cl"

PIXEL_KERNEL void split_colour(Position at, INPUT(rgb), OUTPUT(y), OUTPUT(u), OUTPUT(v)) {
    const WORK4 pixel = read_work(rgb, at.x, at.y);
    WORK components[3] = {pixel.x, pixel.y, pixel.z};
    rgb_to_yuv(components);
    write_work(y, components[0]);
    write_work(u, components[1]);
    write_work(v, components[2]);
}
