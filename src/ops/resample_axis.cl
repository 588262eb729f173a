// Resamples along the axis AXIS. The tables are for `size` pixels from `begin` on: `spans` has each one's first source
// pixel and their number, and `weights` has all first weights, then all second ones, and so on.

PIXEL_KERNEL void resample_axis(Position at, INPUT(source), OUTPUT(target), int begin, int size,
                                __global const int2* spans, __global const float* weights) {
    const int own = (AXIS == 0 ? at.x : AXIS == 1 ? at.y : at.z) - begin;
    const int2 span = spans[own];
    float4 sum = 0;
    for (int tap = 0; tap < span.s1; ++tap) {
        const int place = span.s0 + tap;
        const float4 value =
            read_3d(source, AXIS == 0 ? place : at.x, AXIS == 1 ? place : at.y, AXIS == 2 ? place : at.z);
        sum = fma((float4)weights[(long)tap * size + own], value, sum);
    }
    write(target, sum);
}
