// Resamples along the axis AXIS. The table has a column for each of `size` pixels from `begin` on. Its rows are the
// first source pixel, the number of them, and the bits of their weights.

// With MOST_TAPS the loop has no branch, so that all loads are under way at once.
#ifdef MOST_TAPS
#define EACH_TAP UNROLLED for (int tap = 0; tap < MOST_TAPS; ++tap)
#else
#define EACH_TAP _Pragma("unroll 4") for (int tap = 0; tap < count; ++tap)
#endif

PIXEL_KERNEL void resample_axis(Position at, INPUT(source), OUTPUT(target), int begin, int size,
                                __global const int* table) {
    __global const int* column = table + (AXIS == 0 ? at.x : AXIS == 1 ? at.y : at.z) - begin;
    const int first = column[0], count = column[size];
    float4 sum = 0;
    EACH_TAP {
        const int place = first + tap;
        const float4 value =
            read_3d(source, AXIS == 0 ? place : at.x, AXIS == 1 ? place : at.y, AXIS == 2 ? place : at.z);
        const float weight = as_float(column[(long)(2 + tap) * size]);
        // Spare taps have no weight, but an infinity there would still count.
        sum = fma((float4)weight, as_float4(as_int4(value) & -(int)(tap < count)), sum);
    }
    write(target, sum);
}
