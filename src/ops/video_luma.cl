#include "ops/video_matrix.cl"

PIXEL_KERNEL void rgb_to_luma(Position at, INPUT(rgb), OUTPUT(luma), float4 weights) {
    write(luma, mapped(weights, read(rgb, at.x, at.y).xyz));
}
