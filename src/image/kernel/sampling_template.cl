// Reads of several pixels: linear sampling, whose weights are not left to the hardware, and 16 greys at once.

INLINE float4 OWN(linear_1d)(READING, PixelPair x, int y, int z) {
    return pw_blend(OWN(values)(memory, picture, x.first, y, z), OWN(values)(memory, picture, x.second, y, z),
                    x.weight);
}

INLINE float4 OWN(linear_2d)(READING, PixelPair x, PixelPair y, int z) {
    return pw_blend(OWN(linear_1d)(memory, picture, x, y.first, z), OWN(linear_1d)(memory, picture, x, y.second, z),
                    y.weight);
}

INLINE float4 OWN(linear_3d)(READING, PixelPair x, PixelPair y, PixelPair z) {
    return pw_blend(OWN(linear_2d)(memory, picture, x, y, z.first), OWN(linear_2d)(memory, picture, x, y, z.second),
                    z.weight);
}

// Whether the pixels are aligned and within the window, and so have been loaded.
INLINE bool OWN(fetch_16_at_once)(READING, int x, int y, int z, NUMBER* numbers) {
#if HAS_FOOTPRINT
    ACCESS = picture->access;
    bool* strayed = &picture->cursor->strayed;
    const int column = x - access->origin[0], row = OWN(locate)(access, 1, y, strayed),
              slice = OWN(locate)(access, 2, z, strayed);
    if (column >= 0 && column <= access->size[0] - 16 && OWN(can_move_16)(memory, access, column, row, slice)) {
        OWN(move_16)(memory, access, column, row, slice, numbers);
        return true;
    }
#endif
    return false;
}

INLINE void OWN(fetch_16)(READING, int x, int y, int z, NUMBER* numbers) {
    if (OWN(fetch_16_at_once)(memory, picture, x, y, z, numbers)) return;
    UNROLLED_IF_SPECIALISED for (int i = 0; i < 16; ++i) OWN(fetch)(memory, picture, x + i, y, z, numbers + 4 * i);
}

#define READ_16(type, number_to_result)                                                                              \
    ACCESS = picture->access;                                                                                        \
    NUMBER numbers[4 * 16];                                                                                          \
    OWN(fetch_16)(memory, picture, x, y, z, numbers);                                                                \
    type g[16];                                                                                                      \
    UNROLLED_IF_SPECIALISED for (int i = 0; i < 16; ++i) {                                                           \
        const NUMBER number = numbers[4 * i];                                                                        \
        g[i] = OWN(is_zero_border)(access, x + i, y, z) ? 0 : number_to_result;                                      \
    }                                                                                                                \
    return (type##16)(g[0], g[1], g[2], g[3], g[4], g[5], g[6], g[7], g[8], g[9], g[10], g[11], g[12], g[13], g[14], \
                      g[15])

INLINE float16 OWN(values16)(READING, int x, int y, int z) {
    READ_16(float, OWN(value_of)(access, number));
}

INLINE int16 OWN(ints16)(READING, int x, int y, int z) {
    READ_16(int, (int)number);
}

#undef READ_16

// 16 greys of one or two bytes as they lie in memory, for arithmetic on whole words. Bytes fill only the low half.
INLINE uint8 OWN(words16)(READING, int x, int y, int z) {
    ACCESS = picture->access;
    const int bits = 8 * FACT(sample_bytes);
    NUMBER numbers[4 * 16];
    uint w[8] = {0};
    if (SPECIALISED && FACT(border) != border_zero && OWN(fetch_16_at_once)(memory, picture, x, y, z, numbers)) {
        UNROLLED for (int i = 0; i < 16; ++i) w[i * bits / 32 % 8] |= OWN(bits_of)(access, numbers[4 * i])
                                                                      << i * bits % 32;
    } else {
        // Unrolled, this rare path would take most of a GPU's registers.
        UNROLLED_NEVER for (int i = 15; i >= 0; --i) {
            UNROLLED for (int k = 7; k > 0; --k) w[k] = k < bits / 2 ? w[k] << bits | w[k - 1] >> (32 - bits) : 0;
            w[0] = w[0] << bits | OWN(bits_of)(access, OWN(ints)(memory, picture, x + i, y, z).x);
        }
    }
    return (uint8)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]);
}
