// Groups of four columns.

#include "device/bytes.cl"
#include "ops/strip.cl"

INLINE int4 source_columns(const struct LevelJob* job, int x, int halo) {
    return (int4)(source_column(job, x, halo), source_column(job, x + 1, halo), source_column(job, x + 2, halo),
                  source_column(job, x + 3, halo));
}

INLINE bool are_plain(int4 columns, int x) {
    return columns.s0 == x && columns.s3 == x + 3;
}

// For lanes to exchange.
typedef union {
    WORK value;
    uint words[sizeof(WORK) / 4];
} WorkWords;

INLINE WORK value_from_neighbour(Team team, WORK value, bool right) {
    WorkWords bits = {value};
    UNROLLED for (uint i = 0; i < sizeof(WORK) / 4; ++i) {
        bits.words[i] = right ? team_from_right(team, bits.words[i]) : team_from_left(team, bits.words[i]);
    }
    return bits.value;
}

INLINE WORK value_from_lane(Team team, WORK value, uint lane) {
    WorkWords bits = {value};
    UNROLLED for (uint i = 0; i < sizeof(WORK) / 4; ++i) bits.words[i] = team_read(team, bits.words[i], lane);
    return bits.value;
}

// A lane that lifts has one group, so the edges beside it come from other lanes.
INLINE HALF_OF(WORK) evens_to_the_right(Team team, WORKS own, WORK next_even) {
    return (HALF_OF(WORK))(own.s2, value_from_neighbour(team, own.s0, true));
}

INLINE HALF_OF(WORK) odds_to_the_left(Team team, WORK previous_odd, WORKS own) {
    return (HALF_OF(WORK))(value_from_neighbour(team, own.s3, false), own.s1);
}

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

// Finished integers are cut to their size only as they are stored, which spares a mask for each.
#if INTEGER_PICTURE && !ANY_SAMPLE
#define FINISHED uint

INLINE void store_four(__global STORED* target, uint a, uint b, uint c, uint d) {
    if (sizeof(SAMPLE) == 1) *(__global uint*)target = low_halves(low_bytes(a, b), low_bytes(c, d));
    if (sizeof(SAMPLE) == 2) *(__global uint2*)target = (uint2)(low_halves(a, b), low_halves(c, d));
    if (sizeof(SAMPLE) == 4) *(__global uint4*)target = (uint4)(a, b, c, d);
}
#else
#define FINISHED SAMPLE

INLINE void store_four(__global STORED* target, SAMPLE a, SAMPLE b, SAMPLE c, SAMPLE d) {
    *(__global SAMPLES*)target = (SAMPLES)(a, b, c, d);
}
#endif

INLINE void store_aligned(__global STORED* picture, const struct LevelJob* job, const GROUP_OF(FINISHED) * finished,
                          int x, int y) {
    picture += place(job->picture, INTERLEAVED ? x * COMPONENTS : x, y, 0);
    FINISHED in_order[4 * COMPONENTS];
    FOR_EACH_COMPONENT(c) {
        const int step = INTERLEAVED ? COMPONENTS : 1;
        FINISHED* to = in_order + (INTERLEAVED ? c : 4 * c);
        to[0] = finished[c].s0, to[step] = finished[c].s1, to[2 * step] = finished[c].s2, to[3 * step] = finished[c].s3;
    }
    FOR_EACH_COMPONENT(i) {
        const FINISHED* from = in_order + 4 * i;
        store_four(picture, from[0], from[1], from[2], from[3]);
        picture += INTERLEAVED ? 4 : job->picture.component_step;
    }
}

// Writes the pixels that lie in the window's columns.
INLINE void store_loose(__global STORED* picture, const struct LevelJob* job, const GROUP_OF(FINISHED) * finished,
                        int x, int y) {
    const int begin = job->window.x0 - x, end = job->window.x1 - x;
    FOR_EACH_COMPONENT(c) {
        if (begin <= 0) set_sample(picture, job, pixel_place(job, x, y, c), finished[c].s0);
        if (begin <= 1 && end > 1) set_sample(picture, job, pixel_place(job, x + 1, y, c), finished[c].s1);
        if (begin <= 2 && end > 2) set_sample(picture, job, pixel_place(job, x + 2, y, c), finished[c].s2);
        if (end > 3) set_sample(picture, job, pixel_place(job, x + 3, y, c), finished[c].s3);
    }
}
