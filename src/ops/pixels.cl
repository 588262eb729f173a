// Reading and writing the picture side of a level, a group's row at a time.

#include "ops/groups.cl"

#if COLOUR
#define COMPONENT WORKS
#include "ops/colour.cl"
#endif

// Between two's complement, and sign and magnitude, either way (T.801, annex K).
#define SWAP_SIGN_FORM(type, job, component, row)                              \
    (SIGN_MAGNITUDE && ((job)->sign_magnitude >> (component)&1)                \
         ? select(row, (type)((job)->minimum[component]) - (row)-1, (row) < 0) \
         : (row))

// Level shift and colour transform. Returns whether a sample was out of range, where that is checked.
INLINE bool prepare_pixels(const struct LevelJob* job, Pixels* pixels) {
    bool out_of_range = false;
#if INTEGER_PICTURE
    FOR_EACH_COMPONENT(c) {
        const WORKS row = pixels->component[c] - (WORK)job->shift[c];
        if (CHECK_RANGE) out_of_range |= any(row < (WORK)job->minimum[c] || row > (WORK)job->maximum[c]);
        pixels->component[c] = SWAP_SIGN_FORM(WORKS, job, c, row);
    }
#endif
#if COLOUR
    rgb_to_yuv(pixels->component);
#endif
    return out_of_range;
}

INLINE GROUP_OF(FINISHED) finish_samples(const struct LevelJob* job, WORKS row, int component) {
#if INTEGER_PICTURE
    const int minimum = job->minimum[component], maximum = job->maximum[component];
    const uint shift = job->shift[component];
#if REVERSIBLE
    const INTS centred = CONVERT(INTS, clamp(row, (WORKS)minimum, (WORKS)maximum));
#else
    if (SAMPLE_BYTES(job) <= 2 && !(SIGN_MAGNITUDE && job->sign_magnitude != 0)) {
        // Adding 1.5 * 2^23 rounds a small float and leaves the integer in its low bits, far faster than a conversion.
        const WORKS bounded = fmin(fmax(row, (float)minimum), (float)maximum);
        return CONVERT(GROUP_OF(FINISHED), JOIN(as_, INTS)(bounded + (0x1.8p23f + shift)));
    }
    const INTS centred = clamp(JOIN(JOIN(convert_, INTS), _sat_rte)(row), (INTS)minimum, (INTS)maximum);
#endif
    return CONVERT(GROUP_OF(FINISHED), JOIN(as_, UINTS)(SWAP_SIGN_FORM(INTS, job, component, centred)) + shift);
#else
    return CONVERT(GROUP_OF(FINISHED), row);
#endif
}

typedef struct {
    GROUP_OF(FINISHED) component[COMPONENTS];
} FinishedPixels;

// Undoes the colour transform and the level shift.
INLINE FinishedPixels finish_pixels(const struct LevelJob* job, Pixels pixels) {
#if COLOUR
    yuv_to_rgb(pixels.component);
#endif
    FinishedPixels finished;
    FOR_EACH_COMPONENT(c) finished.component[c] = finish_samples(job, pixels.component[c], c);
    return finished;
}

INLINE bool can_store_aligned(const struct LevelJob* job, int x) {
    return is_aligned(job) && x >= job->window.x0 && x + GROUP_WIDTH <= job->window.x1;
}

INLINE void store_row(__global STORED* picture, const struct LevelJob* job, const FinishedPixels* row, int x, int y) {
    if (can_store_aligned(job, x)) {
        store_aligned(picture, job, row->component, x, y);
    } else {
        store_loose(picture, job, row->component, x, y);
    }
}
