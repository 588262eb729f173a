// Writes what the source has at a place, with the pixels' centres at whole numbers. Without LINEAR the two pictures
// have one format, and the bits are kept.

INLINE void carry_sample(INPUT(source), OUTPUT(target), float2 place) {
#if LINEAR
    write(target, PW_CALL(source, linear_2d, pw_pair_around(place.x), pw_pair_around(place.y), PW_Z(source)));
#else
    const long4 numbers = read_long(source, pw_pixel_at(place.x + 0.5f), pw_pixel_at(place.y + 0.5f));
    PW(target, set_numbers)(target, numbers.x, numbers.y, numbers.z, numbers.w);
#endif
}
