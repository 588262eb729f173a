// Carries a pixel from one format to another.
//
// Defines, one of which is 1: BY_BITS; BY_CLAMPING, between integers; BY_RATIO, between normalised ones; BY_VALUE.
// All but the last are exact.

INLINE long rescaled(long number, ulong from_most, ulong to_most) {
    const long magnitude = (min(abs(number), from_most) * to_most + from_most / 2) / from_most;
    return number >= 0 ? magnitude : -magnitude;
}

INLINE void carry_pixel(INPUT(source), OUTPUT(target), int x, int y, int z) {
#if BY_VALUE
    write(target, read_3d(source, x, y, z));
#else
    long4 numbers = read_long_3d(source, x, y, z);
#if BY_RATIO
    const ulong from = maximum_of(source), to = maximum_of(target);
    numbers = (long4)(rescaled(numbers.x, from, to), rescaled(numbers.y, from, to), rescaled(numbers.z, from, to),
                      rescaled(numbers.w, from, to));
#endif
#if BY_BITS
    PW(target, set_numbers)(target, numbers.x, numbers.y, numbers.z, numbers.w);
#else
    write_long(target, numbers);
#endif
#endif
    if (components_of(source) < 4) make_opaque(target);
}
