#include "ops/sample_at.cl"

PIXEL_KERNEL void remap(Position at, INPUT(source), INPUT(map), OUTPUT(target)) {
    const float2 place = read(map, at.x, at.y).xy;
    if (isfinite(place.x) && isfinite(place.y)) carry_sample(PASS(source), PASS(target), place);
}
