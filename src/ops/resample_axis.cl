// Resamples along the axis AXIS. The table has a column for each of `size` pixels from `begin` on. Its rows are the
// first source pixel, the number of them, and the bits of their weights.

PIXEL_KERNEL void resample_axis(Position at, INPUT(source), OUTPUT(target), int begin, int size,
                                __global const int* table) {
    __global const int* column = table + (AXIS == 0 ? at.x : AXIS == 1 ? at.y : at.z) - begin;
    const int first = column[0], count = column[size];
    float4 sum = 0;
    // Several loads are then under way at once.
    _Pragma("unroll 4") for (int tap = 0; tap < count; ++tap) {
        const int place = first + tap;
        const float4 value =
            read_3d(source, AXIS == 0 ? place : at.x, AXIS == 1 ? place : at.y, AXIS == 2 ? place : at.z);
        sum = fma((float4)as_float(column[(2L + tap) * size]), value, sum);
    }
    write(target, sum);
}
