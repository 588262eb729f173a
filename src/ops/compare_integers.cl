// Between signed and unsigned words an error has 33 bits, and its square 66. So with error = high * 2^16 + low, the
// three products are summed apart, and errors from 2^32 on have a range of their own.
PIXEL_KERNEL void compare_integers(Position at, INPUT(first), INPUT(second), INT_RANGE(peak), INT_RANGE(peak_past_word),
                                   SUM(low_low), SUM(high_low), SUM(high_high)) {
    if (sample_bytes_of(first) <= 2 && sample_bytes_of(second) <= 2) {
        const int4 a = read_int(first, at.x, at.y), b = read_int(second, at.x, at.y);
        const int4 error = max(a, b) - min(a, b);
        range_add_int(peak, error ^ INT_MIN);
        sum_add_long(low_low, convert_long4(error) * convert_long4(error));
        return;
    }
    const long4 a = read_long(first, at.x, at.y), b = read_long(second, at.x, at.y);
    const long4 error = max(a, b) - min(a, b), high = error >> 16, low = error & 0xFFFF;
    const int4 low_word = as_int4(convert_uint4(error & 0xFFFFFFFFL));
    range_add_int(peak, low_word ^ INT_MIN);
    range_add_int(peak_past_word, select((int4)-1, low_word, convert_int4(error >> 32) != 0));
    sum_add_long(low_low, low * low);
    sum_add_long(high_low, high * low);
    sum_add_long(high_high, high * high);
}
