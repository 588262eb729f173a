// Groups of sixteen columns, which need not be aligned.

#include "device/loose_access.cl"
#include "ops/strip.cl"

// From the order of memory to that of a group, and back.
#define SPLIT s02468ace13579bdf
#define MERGED s08192a3b4c5d6e7f

INLINE int16 source_columns(const struct LevelJob* job, int x, int halo) {
    int columns[16];
    UNROLLED_NEVER for (int i = 0; i < 16; ++i) columns[i] = source_column(job, x + i, halo);
    return vload16(0, columns).SPLIT;
}

INLINE bool are_plain(int16 columns, int x) {
    return columns.s0 == x && columns.sf == x + 15;
}

INLINE HALF_OF(WORK) evens_to_the_right(Team team, WORKS own, WORK next_even) {
    return (HALF_OF(WORK))(own.s123, own.s4567, next_even);
}

INLINE HALF_OF(WORK) odds_to_the_left(Team team, WORK previous_odd, WORKS own) {
    return (HALF_OF(WORK))(previous_odd, own.s89a, own.sbcde);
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

// From sixteen interleaved pixels to a row for each component, and back. Compilers make shuffles of these swizzles,
// where they would move the samples of a loop one by one.
INLINE void split_components(const SAMPLES* s, SAMPLES* rows) {
#if COMPONENTS == 2
    rows[0] = (SAMPLES)(s[0].even, s[1].even);
    rows[1] = (SAMPLES)(s[0].odd, s[1].odd);
#elif COMPONENTS == 3
    rows[0] = (SAMPLES)(s[0].s0369, s[0].scf, s[1].s258b, s[1].se, s[2].s147a, s[2].sd);
    rows[1] = (SAMPLES)(s[0].s147a, s[0].sd, s[1].s0369, s[1].scf, s[2].s258b, s[2].se);
    rows[2] = (SAMPLES)(s[0].s258b, s[0].se, s[1].s147a, s[1].sd, s[2].s0369, s[2].scf);
#elif COMPONENTS == 4
    rows[0] = (SAMPLES)(s[0].s048c, s[1].s048c, s[2].s048c, s[3].s048c);
    rows[1] = (SAMPLES)(s[0].s159d, s[1].s159d, s[2].s159d, s[3].s159d);
    rows[2] = (SAMPLES)(s[0].s26ae, s[1].s26ae, s[2].s26ae, s[3].s26ae);
    rows[3] = (SAMPLES)(s[0].s37bf, s[1].s37bf, s[2].s37bf, s[3].s37bf);
#endif
}

INLINE void merge_components(const SAMPLES* r, SAMPLES* stored) {
#if COMPONENTS == 2
    stored[0] = ((SAMPLES)(r[0].lo, r[1].lo)).MERGED;
    stored[1] = ((SAMPLES)(r[0].hi, r[1].hi)).MERGED;
#elif COMPONENTS == 3
    stored[0] = ((SAMPLES)(r[0].s0123, r[0].s45, r[1].s0123, r[1].s4, r[2].s0123, r[2].s4)).s06b17c28d39e4af5;
    stored[1] = ((SAMPLES)(r[1].s5678, r[1].s9a, r[2].s5678, r[2].s9, r[0].s6789, r[0].sa)).s06b17c28d39e4af5;
    stored[2] = ((SAMPLES)(r[2].sabcd, r[2].sef, r[0].sbcde, r[0].sf, r[1].sbcde, r[1].sf)).s06b17c28d39e4af5;
#elif COMPONENTS == 4
    stored[0] = ((SAMPLES)(r[0].s0123, r[1].s0123, r[2].s0123, r[3].s0123)).s048c159d26ae37bf;
    stored[1] = ((SAMPLES)(r[0].s4567, r[1].s4567, r[2].s4567, r[3].s4567)).s048c159d26ae37bf;
    stored[2] = ((SAMPLES)(r[0].s89ab, r[1].s89ab, r[2].s89ab, r[3].s89ab)).s048c159d26ae37bf;
    stored[3] = ((SAMPLES)(r[0].scdef, r[1].scdef, r[2].scdef, r[3].scdef)).s048c159d26ae37bf;
#endif
}

// For an aligned picture, whose pixels follow each other.
INLINE Pixels load_aligned(__global const STORED* picture, const struct LevelJob* job, int x, int y) {
    SAMPLES rows[COMPONENTS];
#if INTERLEAVED
    SAMPLES stored[COMPONENTS];
    FOR_EACH_COMPONENT(part)
    stored[part] = UNALIGNED(const __global, SAMPLES, picture + pixel_place(job, x, y, 0) + 16 * part);
    fetch_ahead(picture + pixel_place(job, x, y + 2, 0));
    split_components(stored, rows);
#else
    FOR_EACH_COMPONENT(c) {
        rows[c] = UNALIGNED(const __global, SAMPLES, picture + place(job->picture, x, y, c));
        fetch_ahead(picture + place(job->picture, x, y + 2, c));
    }
#endif
    Pixels pixels;
    FOR_EACH_COMPONENT(c) pixels.component[c] = CONVERT(WORKS, rows[c].SPLIT);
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
    SAMPLES rows[COMPONENTS], stored[COMPONENTS];
    FOR_EACH_COMPONENT(c) rows[c] = finished[c].MERGED;
    merge_components(rows, stored);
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
