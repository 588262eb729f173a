// Between a picture's stored numbers and the values that they stand for.

// The number in the low bits of a word.
INLINE NUMBER OWN(number_in)(ACCESS, uint bits) {
    if (FACT(sample_bytes) == 1) return FACT(is_signed) ? (NUMBER)(char)bits : (NUMBER)(uchar)bits;
    if (FACT(sample_bytes) == 2) return FACT(is_signed) ? (NUMBER)(short)bits : (NUMBER)(ushort)bits;
    return FACT(is_signed) ? (NUMBER)(int)bits : (NUMBER)bits;
}

INLINE uint OWN(bits_of)(ACCESS, NUMBER number) {
    return FACT(sample_bytes) == 1 ? (uchar)number : FACT(sample_bytes) == 2 ? (ushort)number : (uint)number;
}

// A GPU converts integers more slowly than it adds floats. This float has room for a small unsigned one in its low
// bits, where a normalised number counts as a fraction of 2^bits.
INLINE float OWN(carrier)(ACCESS) {
    return FACT(number) == number_is_normalised ? 0x1p23f / (FACT(maximum) + 1.0f) : 0x1p23f;
}

INLINE float OWN(value_of)(ACCESS, NUMBER number) {
    if (FACT(number) == number_is_float) return as_float((int)number);
    if (FACT(number) == number_is_half) return pw_float_of_half(number, KEEPS_NANS);
    const bool is_small = FACT(sample_bytes) <= 2, is_carried = SPECIALISED && is_small && !FACT(is_signed);
    const float carrier = OWN(carrier)(access);
    const float whole = is_carried ? as_float((int)number ^ as_int(carrier)) - carrier : number;
    // From the fraction, one step gives the rightly rounded quotient.
    if (is_carried && FACT(number) == number_is_normalised) return fma(whole, access->scale, whole);
    if (FACT(number) == number_is_integer) return whole;
    if (FACT(number) == number_is_fixed_point) return fma(whole, access->scale, access->value_offset);
    // Either correction makes the product the rightly rounded quotient, so that the largest number gives just 1.
    const float guess = whole * access->scale;
    const float quotient = is_small ? fma(whole, access->scale, whole * access->rest_of_scale)
                                    : fma(fma(-guess, access->reciprocal, whole), access->scale, guess);
    return FACT(is_signed) ? fmax(quotient, -1.0f) : quotient;
}

INLINE NUMBER OWN(number_of)(ACCESS, float value) {
    if (FACT(number) == number_is_float) return as_int(value);
    if (FACT(number) == number_is_half) return (short)pw_half_of_float(value, KEEPS_NANS);
    // A GPU saturates to these bounds for nothing.
    if (FACT(number) == number_is_normalised && !FACT(is_signed) && FACT(sample_bytes) <= 2)
        return as_int(fmin(fmax(value, 0.0f), 1.0f) * access->reciprocal + 0x1.8p23f) - as_int(0x1.8p23f);
    if (FACT(number) == number_is_fixed_point) value -= access->value_offset;
    if (FACT(number) != number_is_integer) value *= access->reciprocal;
    const NUMBER most = FACT(maximum);
    const NUMBER least = FACT(number) == number_is_normalised && FACT(is_signed) ? -most : FACT(minimum);
    if (FACT(is_signed) && value != value) value = 0;
    // fmax takes a NaN as the least. Adding 1.5 * 2^23 rounds a small float and leaves the integer in its low bits.
    const float bounded = fmin(fmax(value, (float)least), (float)most);
    if (FACT(sample_bytes) <= 2) return as_int(bounded + 0x1.8p23f) - as_int(0x1.8p23f);
    // As floats the limits may be rounded outwards, so they are taken from the integers.
    return bounded <= (float)least ? least : bounded >= (float)most ? most : (NUMBER)rint(bounded);
}
