// Loads and stores the pixels of a picture that lies in an OpenCL image. A texel is four lanes of bits, in the order
// of memory: the channels of one pixel, or greys that fill the lanes from their low ends.

#define GREYS OWN(greys)
#define GREYS_PER_LANE (GREYS / 4)
#define COLUMN ((uint)(access->corner[0] + x))
#define ROW (access->corner[1] + y * access->row_direction)
#define MOST_OF_LANE (FACT(sample_bytes) == 1 ? 255 : 65535)

#if OWN(image_axes) == 1
#define TEXEL_PLACE (int)(COLUMN / GREYS)
#elif OWN(image_axes) == 2
#define TEXEL_PLACE (int2)((int)(COLUMN / GREYS), ROW)
#else
#define TEXEL_PLACE (int4)((int)(COLUMN / GREYS), ROW, access->corner[2] + z, 0)
#endif

#if OWN(is_output)

INLINE int OWN(signed_lane)(ACCESS, uint bits) {
    return FACT(sample_bytes) == 1 ? (char)bits : FACT(sample_bytes) == 2 ? (short)bits : (int)bits;
}

INLINE float OWN(value_of_lane)(ACCESS, uint bits) {
    if (FACT(texel) == texel_is_unorm) return bits * (1.0f / MOST_OF_LANE);
    if (FACT(texel) == texel_is_snorm) return OWN(signed_lane)(access, bits) * (1.0f / (MOST_OF_LANE / 2));
    return FACT(sample_bytes) == 2 ? pw_float_of_half(bits, true) : as_float(bits);
}

PW_IMAGE_FUNCTION void OWN(store_texel)(OWN(Memory) memory, ACCESS, int x, int y, int z, uint4 bits) {
    if (FACT(swizzled)) bits = bits.zyxw;
#define EACH_LANE(function) \
    function(access, bits.x), function(access, bits.y), function(access, bits.z), function(access, bits.w)
    if (FACT(texel) == texel_is_unsigned) {
        write_imageui(memory, TEXEL_PLACE, bits);
    } else if (FACT(texel) == texel_is_signed) {
        write_imagei(memory, TEXEL_PLACE, (int4)(EACH_LANE(OWN(signed_lane))));
    } else {
        write_imagef(memory, TEXEL_PLACE, (float4)(EACH_LANE(OWN(value_of_lane))));
    }
#undef EACH_LANE
}

// Stores the whole texel that starts at x.
INLINE void OWN(move_pixel)(OWN(Memory) memory, ACCESS, int x, int y, int z, const NUMBER* numbers) {
    uint lanes[4] = {0};
#if GREYS == 1
    lanes[3] = OWN(bits_of)(access, access->opaque);
    EACH_COMPONENT(c) lanes[c] = OWN(bits_of)(access, numbers[REORDERED(c)]);
#else
    UNROLLED for (int i = 0; i < GREYS; ++i) {
        lanes[i / GREYS_PER_LANE] |= OWN(bits_of)(access, numbers[4 * i])
                                     << i % GREYS_PER_LANE * 8 * FACT(sample_bytes);
    }
#endif
    OWN(store_texel)(memory, access, x, y, z, (uint4)(lanes[0], lanes[1], lanes[2], lanes[3]));
}

INLINE void OWN(move_run)(OWN(Memory) memory, ACCESS, int x, int y, int z, const NUMBER* numbers) {
    UNROLLED_IF_SPECIALISED for (int i = 0; i < OWN_RUN; i += GREYS) {
        OWN(move_pixel)(memory, access, x + i, y, z, numbers + 4 * i);
    }
}

#else

INLINE uint OWN(lane_of_value)(ACCESS, float value) {
    if (FACT(texel) == texel_is_unorm) return (int)rint(value * MOST_OF_LANE);
    if (FACT(texel) == texel_is_snorm) return (int)rint(value * (MOST_OF_LANE / 2));
    return FACT(sample_bytes) == 2 ? pw_half_of_float(value, true) : as_uint(value);
}

PW_IMAGE_FUNCTION uint4 OWN(load_texel)(OWN(Memory) memory, ACCESS, int x, int y, int z) {
    uint4 bits;
    if (FACT(texel) == texel_is_unsigned) {
        bits = read_imageui(memory, TEXEL_PLACE);
    } else if (FACT(texel) == texel_is_signed) {
        bits = as_uint4(read_imagei(memory, TEXEL_PLACE));
    } else {
        const float4 values = read_imagef(memory, TEXEL_PLACE);
        bits = (uint4)(OWN(lane_of_value)(access, values.x), OWN(lane_of_value)(access, values.y),
                       OWN(lane_of_value)(access, values.z), OWN(lane_of_value)(access, values.w));
    }
    return FACT(swizzled) ? bits.zyxw : bits;
}

INLINE NUMBER OWN(sample_in)(ACCESS, uint4 texel, uint index) {
    const uint per_lane = GREYS == 1 ? 1 : GREYS_PER_LANE, lane = index / per_lane;
    const uint bits = lane == 0 ? texel.x : lane == 1 ? texel.y : lane == 2 ? texel.z : texel.w;
    return OWN(number_in)(access, bits >> index % per_lane * 8 * FACT(sample_bytes));
}

INLINE void OWN(move_pixel)(OWN(Memory) memory, ACCESS, int x, int y, int z, NUMBER* numbers) {
    const uint4 texel = OWN(load_texel)(memory, access, x, y, z);
    EACH_COMPONENT(c) numbers[REORDERED(c)] = OWN(sample_in)(access, texel, GREYS == 1 ? c : COLUMN % GREYS);
}

// Loads the whole texel that starts at x.
INLINE void OWN(move_texel)(OWN(Memory) memory, ACCESS, int x, int y, int z, NUMBER* numbers) {
#if GREYS == 1
    OWN(move_pixel)(memory, access, x, y, z, numbers);
#else
    const uint4 texel = OWN(load_texel)(memory, access, x, y, z);
    UNROLLED for (int i = 0; i < GREYS; ++i) numbers[4 * i] = OWN(sample_in)(access, texel, i);
#endif
}

// A unit says that runs are whole texels.
INLINE void OWN(move_run)(OWN(Memory) memory, ACCESS, int x, int y, int z, NUMBER* numbers) {
#if OWN(run_unit)
    UNROLLED for (int i = 0; i < OWN_RUN; i += GREYS) OWN(move_texel)(memory, access, x + i, y, z, numbers + 4 * i);
#else
    UNROLLED_IF_SPECIALISED for (int i = 0; i < OWN_RUN; ++i)
        OWN(move_pixel)(memory, access, x + i, y, z, numbers + 4 * i);
#endif
}

INLINE void OWN(move_16)(OWN(Memory) memory, ACCESS, int x, int y, int z, NUMBER* numbers) {
    UNROLLED_IF_SPECIALISED for (int i = 0; i < 16; i += GREYS)
        OWN(move_texel)(memory, access, x + i, y, z, numbers + 4 * i);
}

INLINE bool OWN(can_move_16)(OWN(Memory) memory, ACCESS, int x, int y, int z) {
    return COLUMN % GREYS == 0;
}

#endif

#undef GREYS
#undef GREYS_PER_LANE
#undef COLUMN
#undef ROW
#undef MOST_OF_LANE
#undef TEXEL_PLACE
