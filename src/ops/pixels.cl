// Reading and writing the picture side of a level, four pixels at a time.

#include "ops/strip.cl"

#if COLOUR
#define COMPONENT WORK4
#include "ops/colour.cl"
#endif

INLINE long pixel_place(const struct LevelJob* job, int x, int y, int component) {
    if (INTERLEAVED) return place(job->picture, x * COMPONENTS + component, y, 0);
    return place(job->picture, x * job->picture.column_step, y, component);
}

// The samples of four interleaved pixels, in the order of memory.
typedef struct {
    SAMPLE samples[4 * COMPONENTS];
} PixelRun;

// For an aligned picture and x a multiple of 4.
INLINE Pixels load_aligned(__global const SAMPLE* picture, const struct LevelJob* job, int x, int y) {
    Pixels pixels;
#if INTERLEAVED
    PixelRun run;
    FOR_EACH_COMPONENT(i) {
        const SAMPLE4 four = ((__global const SAMPLE4*)(picture + pixel_place(job, x, y, 0)))[i];
        SAMPLE* to = run.samples + 4 * i;
        to[0] = four.s0, to[1] = four.s1, to[2] = four.s2, to[3] = four.s3;
    }
    FOR_EACH_COMPONENT(c) {
        const SAMPLE* from = run.samples + c;
        pixels.component[c] = (WORK4)(from[0], from[COMPONENTS], from[2 * COMPONENTS], from[3 * COMPONENTS]);
    }
#else
    FOR_EACH_COMPONENT(c) {
        pixels.component[c] = CONVERT(WORK4, *(__global const SAMPLE4*)(picture + place(job->picture, x, y, c)));
    }
#endif
    return pixels;
}

INLINE Pixels load_scattered(__global const SAMPLE* picture, const struct LevelJob* job, int4 columns, int y) {
    Pixels pixels;
    FOR_EACH_COMPONENT(c) {
        pixels.component[c] =
            (WORK4)(picture[pixel_place(job, columns.s0, y, c)], picture[pixel_place(job, columns.s1, y, c)],
                    picture[pixel_place(job, columns.s2, y, c)], picture[pixel_place(job, columns.s3, y, c)]);
    }
    return pixels;
}

// Between two's complement, and sign and magnitude, either way (T.801, annex K).
#define SWAP_SIGN_FORM(type, job, component, four)                                \
    (SIGN_MAGNITUDE && ((job)->sign_magnitude >> (component)&1)                   \
         ? select(four, (type)((job)->minimum[component]) - (four)-1, (four) < 0) \
         : (four))

// Level shift and colour transform. Returns whether a sample was out of range, where that is checked.
INLINE bool prepare_pixels(const struct LevelJob* job, Pixels* pixels) {
    bool out_of_range = false;
#if INTEGER_PICTURE
    FOR_EACH_COMPONENT(c) {
        const WORK4 four = pixels->component[c] - (WORK)job->shift[c];
        if (CHECK_RANGE) out_of_range |= any(four < (WORK)job->minimum[c] || four > (WORK)job->maximum[c]);
        pixels->component[c] = SWAP_SIGN_FORM(WORK4, job, c, four);
    }
#endif
#if COLOUR
    rgb_to_yuv(pixels->component);
#endif
    return out_of_range;
}

INLINE SAMPLE4 finish_samples(const struct LevelJob* job, WORK4 four, int component) {
#if INTEGER_PICTURE
    const int minimum = job->minimum[component], maximum = job->maximum[component];
    const uint shift = job->shift[component];
#if REVERSIBLE
    const int4 centred = convert_int4(clamp(four, (WORK4)minimum, (WORK4)maximum));
#else
    if (sizeof(SAMPLE) <= 2 && !SIGN_MAGNITUDE) {
        // Adding 1.5 * 2^23 rounds a small float and leaves the integer in its low bits, far faster than a conversion.
        const float4 bounded = fmin(fmax(four, (float)minimum), (float)maximum);
        return CONVERT(SAMPLE4, as_int4(bounded + (0x1.8p23f + shift)));
    }
    const int4 centred = clamp(convert_int4_sat_rte(four), (int4)minimum, (int4)maximum);
#endif
    return CONVERT(SAMPLE4, as_uint4(SWAP_SIGN_FORM(int4, job, component, centred)) + shift);
#else
    return CONVERT(SAMPLE4, four);
#endif
}

INLINE void store_aligned(__global SAMPLE* picture, const struct LevelJob* job, const SAMPLE4* finished, int x, int y) {
#if INTERLEAVED
    PixelRun run;
    FOR_EACH_COMPONENT(c) {
        SAMPLE* to = run.samples + c;
        to[0] = finished[c].s0, to[COMPONENTS] = finished[c].s1;
        to[2 * COMPONENTS] = finished[c].s2, to[3 * COMPONENTS] = finished[c].s3;
    }
    FOR_EACH_COMPONENT(i) {
        const SAMPLE* from = run.samples + 4 * i;
        ((__global SAMPLE4*)(picture + pixel_place(job, x, y, 0)))[i] = (SAMPLE4)(from[0], from[1], from[2], from[3]);
    }
#else
    FOR_EACH_COMPONENT(c) {
        *(__global SAMPLE4*)(picture + place(job->picture, x, y, c)) = finished[c];
    }
#endif
}

// Undoes the colour transform and the level shift, and writes the pixels that lie in the window's columns.
INLINE void store_pixels(__global SAMPLE* picture, const struct LevelJob* job, Pixels pixels, int x, int y) {
#if COLOUR
    yuv_to_rgb(pixels.component);
#endif
    SAMPLE4 finished[COMPONENTS];
    FOR_EACH_COMPONENT(c) finished[c] = finish_samples(job, pixels.component[c], c);

    const int begin = job->window.x0 - x, end = job->window.x1 - x;
    if (job->picture_is_aligned && begin <= 0 && end >= 4) {
        store_aligned(picture, job, finished, x, y);
        return;
    }
    FOR_EACH_COMPONENT(c) {
        if (begin <= 0) picture[pixel_place(job, x, y, c)] = finished[c].s0;
        if (begin <= 1 && end > 1) picture[pixel_place(job, x + 1, y, c)] = finished[c].s1;
        if (begin <= 2 && end > 2) picture[pixel_place(job, x + 2, y, c)] = finished[c].s2;
        if (end > 3) picture[pixel_place(job, x + 3, y, c)] = finished[c].s3;
    }
}
