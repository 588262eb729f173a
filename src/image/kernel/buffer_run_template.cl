// MOVE_RUN loads an input's, or stores an output's, LENGTH neighbouring pixels, in aligned units of UNIT bytes.
// Samples are cut out of whole words, since compilers split vectors of narrower types.

#if UNIT >= 4
// A filter on bytes is bound by its instructions, and NVIDIA's GPUs have one that picks bytes.
#if defined(TEAM_PTX) && HALO_X > 0 && OWN(sample_bytes) == 1 && !OWN(is_signed)
#define PERMUTES_BYTES 1
#endif

#define SAMPLES (LENGTH * FACT(channels))
#define WORDS (SAMPLES * FACT(sample_bytes) / 4)
#define WORD_OF(sample) words[(sample)*FACT(sample_bytes) / 4]
#define SHIFT_OF(sample) ((sample)*FACT(sample_bytes) % 4 * 8)
#define NUMBER_OF(sample) numbers[(sample) / FACT(channels) * 4 + REORDERED(plane + (sample) % FACT(channels))]

INLINE void MOVE_RUN(OWN(Memory) memory, ACCESS, int x, int y, int z, NUMBER* numbers) {
    UNROLLED for (int plane = 0; plane < FACT(planes); ++plane) {
        const OWN(BytePointer) run = OWN(address)(memory, access, x, y, z) + plane * access->plane_step;
        uint words[WORDS + 3] = {0};
#if OWN(is_output)
#if PERMUTES_BYTES
        // The sum undoes the last step of number_of, and leaves the low byte as it is.
#define ROUNDED(sample) (NUMBER_OF(sample) + as_int(0x1.8p23f))
        UNROLLED for (int s = 0; s < SAMPLES; s += 4) {
            WORD_OF(s) = pw_permute(pw_permute(ROUNDED(s), ROUNDED(s + 1), 0x40),
                                    pw_permute(ROUNDED(s + 2), ROUNDED(s + 3), 0x40), 0x5410);
        }
#undef ROUNDED
#else
        UNROLLED for (int s = 0; s < SAMPLES; ++s) WORD_OF(s) |= OWN(bits_of)(access, NUMBER_OF(s)) << SHIFT_OF(s);
#endif
        UNROLLED for (int w = 0; w < WORDS; w += UNIT / 4) {
            if (UNIT == 4) *(__global uint*)(run + 4 * w) = words[w];
            if (UNIT == 8) *(__global uint2*)(run + 4 * w) = (uint2)(words[w], words[w + 1]);
            if (UNIT == 16)
                *(__global uint4*)(run + 4 * w) = (uint4)(words[w], words[w + 1], words[w + 2], words[w + 3]);
        }
#else
        UNROLLED for (int w = 0; w < WORDS; w += UNIT / 4) {
            uint4 unit = 0;
            if (UNIT == 4) unit.s0 = *(__global const uint*)(run + 4 * w);
            if (UNIT == 8) unit.s01 = *(__global const uint2*)(run + 4 * w);
            if (UNIT == 16) unit = *(__global const uint4*)(run + 4 * w);
            words[w] = unit.s0, words[w + 1] = unit.s1, words[w + 2] = unit.s2, words[w + 3] = unit.s3;
        }
#if PERMUTES_BYTES
        // The byte goes straight into its carrier, and value_of undoes the XOR.
        const uint carrier = as_uint(OWN(carrier)(access));
        UNROLLED for (int s = 0; s < SAMPLES; ++s) NUMBER_OF(s) =
            pw_permute(WORD_OF(s), carrier, 0x7650 + s % 4) ^ carrier;
#else
        UNROLLED for (int s = 0; s < SAMPLES; ++s) NUMBER_OF(s) = OWN(number_in)(access, WORD_OF(s) >> SHIFT_OF(s));
#endif
#endif
    }
}

#undef PERMUTES_BYTES
#undef SAMPLES
#undef WORDS
#undef WORD_OF
#undef SHIFT_OF
#undef NUMBER_OF

#else

INLINE void MOVE_RUN(OWN(Memory) memory, ACCESS, int x, int y, int z, NUMBER* numbers) {
    UNROLLED_IF_SPECIALISED for (int i = 0; i < LENGTH; ++i) {
#if OWN(is_output)
        OWN(store_samples)(memory, access, x + i, y, z, numbers + 4 * i);
#else
        OWN(load_samples)(memory, access, x + i, y, z, numbers + 4 * i);
#endif
    }
}

#endif

#undef MOVE_RUN
#undef LENGTH
#undef UNIT
