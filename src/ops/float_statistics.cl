PIXEL_KERNEL void measure_floats(Position at, INPUT(picture), RANGE(range), SUM(sum), SUM(count)) {
    const float4 values = read(picture, at.x, at.y);
    const int4 is_wanted = isfinite(values) & ((int4)(0, 1, 2, 3) < components_of(picture));
    range_add(range, select((float4)NAN, values, is_wanted));
    sum_add(sum, select((float4)0, values, is_wanted));
    sum_add_int(count, is_wanted & 1);
}
