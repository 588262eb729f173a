// The square of a float may not fit a float. As in Blue's algorithm for the Euclidean norm, small and large errors are
// scaled, and summed apart from the medium ones.

#define LEAST_MEDIUM 0x1p-50f
#define LEAST_LARGE 0x1p50f

// What an integer loses as a float.
INLINE float4 rounding_error_of(long4 numbers, float4 values, int is_float) {
    return is_float ? (float4)0 : convert_float4(numbers - convert_long4_sat(values));
}

PIXEL_KERNEL void compare_floats(Position at, INPUT(first), INPUT(second), RANGE(peak), RANGE(large_peak),
                                 RANGE(magnitude), INT_RANGE(bits_differ), SUM(small), SUM(medium), SUM(large),
                                 int2 is_float, float small_scale, float large_scale) {
    const float4 a = read(first, at.x, at.y), b = read(second, at.x, at.y);
    const long4 a_number = read_long(first, at.x, at.y), b_number = read_long(second, at.x, at.y);
    range_add_int(bits_differ, convert_int4(a_number != b_number) & 1);
    range_add(magnitude, fmax(select((float4)0, fabs(a), isfinite(a)), select((float4)0, fabs(b), isfinite(b))));

    float4 error =
        fabs(a - b + rounding_error_of(a_number, a, is_float.x) - rounding_error_of(b_number, b, is_float.y));
    if (!is_float.x && !is_float.y)
        error = convert_float4(as_ulong4(max(a_number, b_number)) - as_ulong4(min(a_number, b_number)));
    const int4 are_alike = (a == b) | (isnan(a) & isnan(b));
    error = select(error, select((float4)INFINITY, (float4)0, are_alike), isnan(error));

    // The difference of two finite floats can overflow.
    const int4 overflows = isinf(error) & isfinite(a) & isfinite(b);
    const int4 is_small = error < LEAST_MEDIUM, is_large = error >= LEAST_LARGE;
    const float4 scaled = select(error * large_scale, fabs(a * large_scale - b * large_scale), overflows);
    const float4 small_error = select((float4)0, error, is_small) * small_scale;
    const float4 medium_error = select(error, (float4)0, is_small | is_large);
    const float4 large_error = select((float4)0, scaled, is_large);
    range_add(peak, select(error, (float4)0, is_large));
    range_add(large_peak, large_error);
    sum_add(small, small_error * small_error);
    sum_add(medium, medium_error * medium_error);
    sum_add(large, large_error * large_error);
}
