// Groups of sixteen columns, which need not be aligned.

#include "device/loose_access.cl"
#include "ops/strip.cl"

// From the order of memory to that of a group, and back.
#define SPLIT s02468ace13579bdf
#define MERGED s08192a3b4c5d6e7f
#define EACH_COLUMN(i) UNROLLED for (int i = 0; i < 16; ++i)

INLINE int16 source_columns(const struct LevelJob* job, int x, int halo) {
    int columns[16];
    UNROLLED_NEVER for (int i = 0; i < 16; ++i) columns[i] = source_column(job, x + i, halo);
    return vload16(0, columns).SPLIT;
}

INLINE bool are_plain(int16 columns, int x) {
    return columns.s0 == x && columns.sf == x + 15;
}

INLINE HALF_OF(WORK) evens_to_the_right(Team team, const WORKS* row, int g, int groups) {
    return (HALF_OF(WORK))(row[g].s123, row[g].s4567, row[g + 1 < groups ? g + 1 : g].s0);
}

INLINE HALF_OF(WORK) odds_to_the_left(Team team, const WORKS* row, int g) {
    return (HALF_OF(WORK))(row[g > 0 ? g - 1 : g].sf, row[g].s89a, row[g].sbcde);
}

// Bands are padded only for narrow groups, so the last one stops at the window's end.
#define STORE_HALF(type, target, values, job, x)                                                      \
    do {                                                                                              \
        if ((x) + 16 <= (job)->window.x1) {                                                           \
            UNALIGNED(__global, HALF_OF(type), target) = values;                                      \
        } else {                                                                                      \
            type each[8];                                                                             \
            vstore8(values, 0, each);                                                                 \
            UNROLLED_NEVER for (int i = 0; (x) + 2 * i < (job)->window.x1; ++i)(target)[i] = each[i]; \
        }                                                                                             \
    } while (false)

// For an aligned picture, whose pixels follow each other.
INLINE Pixels load_aligned(__global const STORED* picture, const struct LevelJob* job, int x, int y) {
    Pixels pixels;
#if INTERLEAVED
    SAMPLES stored[COMPONENTS];
    FOR_EACH_COMPONENT(part)
    stored[part] = UNALIGNED(const __global, SAMPLES, picture + pixel_place(job, x, y, 0) + 16 * part);
    fetch_ahead(picture + pixel_place(job, x, y + 2, 0));
#endif
    FOR_EACH_COMPONENT(c) {
#if INTERLEAVED
        SAMPLES row;
        EACH_COLUMN(i)((SAMPLE*)&row)[i] = ((const SAMPLE*)stored)[i * COMPONENTS + c];
#else
        const SAMPLES row = UNALIGNED(const __global, SAMPLES, picture + place(job->picture, x, y, c));
        fetch_ahead(picture + place(job->picture, x, y + 2, c));
#endif
        pixels.component[c] = CONVERT(WORKS, row.SPLIT);
    }
    return pixels;
}

INLINE Pixels load_scattered(__global const STORED* picture, const struct LevelJob* job, int16 columns, int y) {
    int places[16];
    vstore16(columns, 0, places);
    Pixels pixels;
    FOR_EACH_COMPONENT(c) {
        SAMPLE each[16];
        UNROLLED_NEVER for (int i = 0; i < 16; ++i) each[i] =
            sample_at(picture, job, pixel_place(job, places[i], y, c));
        pixels.component[c] = CONVERT(WORKS, vload16(0, each));
    }
    return pixels;
}

#define FINISHED SAMPLE

INLINE void store_aligned(__global STORED* picture, const struct LevelJob* job, const SAMPLES* finished, int x, int y) {
#if INTERLEAVED
    SAMPLES stored[COMPONENTS];
    FOR_EACH_COMPONENT(c) {
        const SAMPLES row = finished[c].MERGED;
        EACH_COLUMN(i)((SAMPLE*)stored)[i * COMPONENTS + c] = ((const SAMPLE*)&row)[i];
    }
    FOR_EACH_COMPONENT(part)
    UNALIGNED(__global, SAMPLES, picture + pixel_place(job, x, y, 0) + 16 * part) = stored[part];
#else
    FOR_EACH_COMPONENT(c) UNALIGNED(__global, SAMPLES, picture + place(job->picture, x, y, c)) = finished[c].MERGED;
#endif
}

// Writes the pixels that lie in the window's columns.
INLINE void store_loose(__global STORED* picture, const struct LevelJob* job, const SAMPLES* finished, int x, int y) {
    const int begin = max(job->window.x0 - x, 0), end = min(job->window.x1 - x, 16);
    FOR_EACH_COMPONENT(c) {
        SAMPLE each[16];
        vstore16(finished[c].MERGED, 0, each);
        UNROLLED_NEVER for (int i = begin; i < end; ++i)
            set_sample(picture, job, pixel_place(job, x + i, y, c), each[i]);
    }
}
