// An output gathers the pixels of a run, and stores them together.

#define OWN_PIXEL (picture->numbers + 4 * picture->cursor->lane)
#define SATURATED(type, number) \
    (number < (type)FACT(minimum) ? (type)FACT(minimum) : number > (type)FACT(maximum) ? (type)FACT(maximum) : number)

enum { OWN(kept_numbers) = 4 * RUN };

INLINE void OWN(set_numbers)(OWN(Picture) * picture, NUMBER red, NUMBER green, NUMBER blue, NUMBER alpha) {
    OWN_PIXEL[0] = red, OWN_PIXEL[1] = green, OWN_PIXEL[2] = blue, OWN_PIXEL[3] = alpha;
}

INLINE void OWN(set_values)(OWN(Picture) * picture, float4 values) {
    ACCESS = picture->access;
    const float each[4] = {values.x, values.y, values.z, values.w};
    EACH_COMPONENT(c) OWN_PIXEL[c] = OWN(number_of)(access, each[c]);
}

INLINE void OWN(set_longs)(OWN(Picture) * picture, long4 numbers) {
    ACCESS = picture->access;
    const long each[4] = {numbers.x, numbers.y, numbers.z, numbers.w};
    EACH_COMPONENT(c) OWN_PIXEL[c] = SATURATED(long, each[c]);
}

INLINE void OWN(set_ints)(OWN(Picture) * picture, int4 numbers) {
    ACCESS = picture->access;
    const int each[4] = {numbers.x, numbers.y, numbers.z, numbers.w};
    EACH_COMPONENT(c) OWN_PIXEL[c] = SATURATED(NUMBER, each[c]);
}

#if PIXELS_PER_CALL == 16

#define ELEMENTS_OF(v) \
    { v.s0, v.s1, v.s2, v.s3, v.s4, v.s5, v.s6, v.s7, v.s8, v.s9, v.sa, v.sb, v.sc, v.sd, v.se, v.sf }

INLINE void OWN(set_16_values)(OWN(Picture) * picture, float16 values) {
    ACCESS = picture->access;
    const float each[16] = ELEMENTS_OF(values);
    UNROLLED_IF_SPECIALISED for (int i = 0; i < 16; ++i) picture->numbers[4 * i] = OWN(number_of)(access, each[i]);
}

INLINE void OWN(set_16_ints)(OWN(Picture) * picture, int16 numbers) {
    ACCESS = picture->access;
    const int each[16] = ELEMENTS_OF(numbers);
    UNROLLED_IF_SPECIALISED for (int i = 0; i < 16; ++i) picture->numbers[4 * i] = SATURATED(NUMBER, each[i]);
}

#undef ELEMENTS_OF

#endif

#if !OWN(is_link)
// `count` pixels of the run exist. The planner sees to it that packed texels are written whole. A smaller output takes
// the calls at the first pixel of each block.
INLINE void OWN(finish_run)(OWN(Memory) memory, OWN(Picture) * picture, int x, int y, int z, int count) {
    ACCESS = picture->access;
    NUMBER* numbers = picture->numbers;
    const int across = OWN(halvings_x), down = OWN(halvings_y);
    if (low_bits(y, down) != 0) return;
    y = (y >> down) - access->origin[1], z -= access->origin[2];
#if SPECIALISED
    if (across > 0) UNROLLED for (int i = 4; i < 4 * OWN_RUN; ++i) numbers[i] = numbers[i / 4 * 8 + i % 4];
    OWN(move_run)(memory, access, (x >> across) - access->origin[0], y, z, numbers);
#else
    UNROLLED_NEVER for (int i = 0; i < count; i += OWN(greys)) {
        if (low_bits(x + i, across) == 0)
            OWN(move_pixel)(memory, access, ((x + i) >> across) - access->origin[0], y, z, numbers + 4 * i);
    }
#endif
}
#endif

#undef OWN_PIXEL
#undef SATURATED
