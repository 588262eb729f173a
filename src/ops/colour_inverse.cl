#include "ops/work_type.cl"

#define COMPONENT WORK
#define REVERSIBLE IS_EXACT
#include "ops/colour.cl"

PIXEL_KERNEL void join_colour(Position at, INPUT(y), INPUT(u), INPUT(v), OUTPUT(rgb)) {
    WORK components[3] = {read_work(y, at.x, at.y).x, read_work(u, at.x, at.y).x, read_work(v, at.x, at.y).x};
    yuv_to_rgb(components);
    write_work(rgb, ((WORK4)(components[0], components[1], components[2], 0)));
    make_opaque(rgb);
}
