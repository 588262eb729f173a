// Groups of four columns.

#include "ops/strip.cl"

INLINE int4 source_columns(const struct LevelJob* job, int x, int halo) {
    return (int4)(source_column(job, x, halo), source_column(job, x + 1, halo), source_column(job, x + 2, halo),
                  source_column(job, x + 3, halo));
}

INLINE bool are_plain(int4 columns, int x) {
    return columns.s0 == x && columns.s3 == x + 3;
}

INLINE WORK value_from_neighbour(Team team, WORK value, bool right) {
    union {
        WORK value;
        uint words[sizeof(WORK) / 4];
    } bits = {value};
    UNROLLED for (uint i = 0; i < sizeof(WORK) / 4; ++i) {
        bits.words[i] = right ? team_from_right(team, bits.words[i]) : team_from_left(team, bits.words[i]);
    }
    return bits.value;
}

// A lane that lifts has one group.
INLINE HALF_OF(WORK) evens_to_the_right(Team team, const WORKS* row, int g, int groups) {
    return (HALF_OF(WORK))(row[0].s2, value_from_neighbour(team, row[0].s0, true));
}

INLINE HALF_OF(WORK) odds_to_the_left(Team team, const WORKS* row, int g) {
    return (HALF_OF(WORK))(value_from_neighbour(team, row[0].s3, false), row[0].s1);
}

// Loads the two coefficients that a group has in a row of a band. Where a group's columns are mirrored they are not
// neighbours, and one path for all groups is faster than a second one for those at the edges.
#define LOAD_HALF(row, cells) (HALF_OF(WORK))((row)[(cells).s0], (row)[(cells).s1])

// Bands are padded, so a group that reaches into the window writes all its coefficients.
#define STORE_HALF(type, target, values, job, x) (*(__global HALF_OF(type)*)(target) = (values))

// The samples of four interleaved pixels, in the order of memory.
typedef struct {
    SAMPLE samples[4 * COMPONENTS];
} PixelRun;

// For an aligned picture and x a multiple of 4.
INLINE Pixels load_aligned(__global const STORED* picture, const struct LevelJob* job, int x, int y) {
    Pixels pixels;
#if INTERLEAVED
    PixelRun run;
    FOR_EACH_COMPONENT(i) {
        const SAMPLES four = ((__global const SAMPLES*)(picture + pixel_place(job, x, y, 0)))[i];
        SAMPLE* to = run.samples + 4 * i;
        to[0] = four.s0, to[1] = four.s1, to[2] = four.s2, to[3] = four.s3;
    }
    FOR_EACH_COMPONENT(c) {
        const SAMPLE* from = run.samples + c;
        pixels.component[c] = (WORKS)(from[0], from[COMPONENTS], from[2 * COMPONENTS], from[3 * COMPONENTS]);
    }
#else
    FOR_EACH_COMPONENT(c) {
        pixels.component[c] = CONVERT(WORKS, *(__global const SAMPLES*)(picture + place(job->picture, x, y, c)));
    }
#endif
    return pixels;
}

INLINE Pixels load_scattered(__global const STORED* picture, const struct LevelJob* job, int4 columns, int y) {
    Pixels pixels;
    FOR_EACH_COMPONENT(c) {
        pixels.component[c] = (WORKS)(sample_at(picture, job, pixel_place(job, columns.s0, y, c)),
                                      sample_at(picture, job, pixel_place(job, columns.s1, y, c)),
                                      sample_at(picture, job, pixel_place(job, columns.s2, y, c)),
                                      sample_at(picture, job, pixel_place(job, columns.s3, y, c)));
    }
    return pixels;
}

INLINE void store_aligned(__global STORED* picture, const struct LevelJob* job, const SAMPLES* finished, int x, int y) {
#if INTERLEAVED
    PixelRun run;
    FOR_EACH_COMPONENT(c) {
        SAMPLE* to = run.samples + c;
        to[0] = finished[c].s0, to[COMPONENTS] = finished[c].s1;
        to[2 * COMPONENTS] = finished[c].s2, to[3 * COMPONENTS] = finished[c].s3;
    }
    FOR_EACH_COMPONENT(i) {
        const SAMPLE* from = run.samples + 4 * i;
        ((__global SAMPLES*)(picture + pixel_place(job, x, y, 0)))[i] = (SAMPLES)(from[0], from[1], from[2], from[3]);
    }
#else
    FOR_EACH_COMPONENT(c) {
        *(__global SAMPLES*)(picture + place(job->picture, x, y, c)) = finished[c];
    }
#endif
}

// Writes the pixels that lie in the window's columns.
INLINE void store_samples(__global STORED* picture, const struct LevelJob* job, const SAMPLES* finished, int x, int y) {
    const int begin = job->window.x0 - x, end = job->window.x1 - x;
    if (is_aligned(job) && begin <= 0 && end >= 4) {
        store_aligned(picture, job, finished, x, y);
        return;
    }
    FOR_EACH_COMPONENT(c) {
        if (begin <= 0) set_sample(picture, job, pixel_place(job, x, y, c), finished[c].s0);
        if (begin <= 1 && end > 1) set_sample(picture, job, pixel_place(job, x + 1, y, c), finished[c].s1);
        if (begin <= 2 && end > 2) set_sample(picture, job, pixel_place(job, x + 2, y, c), finished[c].s2);
        if (end > 3) set_sample(picture, job, pixel_place(job, x + 3, y, c), finished[c].s3);
    }
}
