// A convolution along the axis AXIS, with RADIUS weights on either side of the middle one.

#ifndef RADIUS
#define RADIUS source->cursor->halo[AXIS]
#endif

PIXEL_KERNEL void convolve(Position at, INPUT(source), OUTPUT(target), __global const float* weights) {
    float4 sum = 0;
    for (int d = -RADIUS; d <= RADIUS; ++d) {
        const float4 value = read_3d(source, at.x - (AXIS == 0) * d, at.y - (AXIS == 1) * d, at.z - (AXIS == 2) * d);
        sum = fma((float4)weights[RADIUS + d], value, sum);
    }
    write(target, sum);
}
