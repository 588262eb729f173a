// One level of the inverse wavelet, with dequantisation before it and colour transform and level shift after it.

#include "ops/band_rows.cl"
#include "ops/pixels.cl"

#if LIFTS && LANES == 1
#include "ops/read_bands_solo.cl"
#elif LIFTS
#include "ops/read_bands_team.cl"
#endif

INLINE WORKS dequantise(const struct LevelJob* job, int component, int first_orientation, WORKS row) {
#if !REVERSIBLE
    row.EVENS *= job->scale[component][first_orientation];
    row.ODDS *= job->scale[component][first_orientation + 1];
#endif
    return row;
}

#if LIFTS

// Those of the rows y and y + 1 that are wanted.
INLINE void store_rows(__global STORED* picture, const struct LevelJob* job, struct LevelTask task, Pixels upper,
                       Pixels lower, int x, int y) {
    if (LANES == 1 && !group_is_output(job, task, x)) return;
    const FinishedPixels first = finish_pixels(job, upper), second = finish_pixels(job, lower);
    const bool has_first = y >= job->window.y0, has_second = y + 1 < job->window.y1;
    if (group_is_output(job, task, x) & can_store_aligned(job, x)) {
        if (has_first) store_aligned(picture, job, first.component, x, y);
        if (has_second) store_aligned(picture, job, second.component, x, y + 1);
    } else if (group_is_output(job, task, x)) {
        if (has_first) store_loose(picture, job, first.component, x, y);
        if (has_second) store_loose(picture, job, second.component, x, y + 1);
    }
}

// Takes in the bands' rows at y, and writes the picture's rows at y - HALO.
INLINE void take_turn(Team team, BandReader* reader, ColumnState states[COMPONENTS][GROUPS], __global STORED* picture,
                      const struct LevelJob* job, struct LevelTask task, int y) {
    const int groups = group_count(job, task);
    WORKS even[COMPONENTS][GROUPS], odd[COMPONENTS][GROUPS];
    for (int g = 0; g < groups; ++g) {
        const BandRows rows = read_bands(team, reader, job, g, y);
        FOR_EACH_COMPONENT(c) {
            even[c][g] = dequantise(job, c, 0, rows.low.component[c]);
            odd[c][g] = dequantise(job, c, 2, rows.high.component[c]);
        }
    }
    FOR_EACH_COMPONENT(c) {
        synthesise_across(team, even[c], groups);
        synthesise_across(team, odd[c], groups);
    }
    for (int g = 0; g < groups; ++g) {
        Pixels upper, lower;
        FOR_EACH_COMPONENT(c) {
            upper.component[c] = even[c][g];
            lower.component[c] = odd[c][g];
            if (is_line(job)) lower.component[c] = even_if_lone_high(job->whole.y0, job->whole.y1, odd[c][g]);
            synthesise_down(&states[c][g], &upper.component[c], &lower.component[c]);
        }
        if (y - HALO >= task.top) store_rows(picture, job, task, upper, lower, group_column(team, task, g), y - HALO);
    }
}

// NVIDIA's compiler heeds the host's bound on its registers only if the kernel does not state its work-group's size.
#ifdef TEAM_PTX
#define BOUNDED_KERNEL __kernel
#else
#define BOUNDED_KERNEL TEAM_KERNEL
#endif

BOUNDED_KERNEL void synthesise(__global const struct LevelJob* restrict jobs,
                               __global const struct LevelTask* restrict tasks, uint first_task,
                               __global STORED* picture, long start, __global const long* restrict distances,
                               __global const LOW* lows, __global const BAND* bands) {
    DECLARE_TEAM(team);
    const struct LevelTask task = tasks[first_task + team_index()];
    const struct LevelJob job = jobs[task.job];
    picture += picture_start(&job, start, distances);
#if REVERSIBLE
    if (job.low_is_band) lows = bands;
#endif

    BandReader reader;
    open_bands(&reader, team, &job, task, lows, bands);
    ColumnState states[COMPONENTS][GROUPS] = {0};
    for (int y = task.top - HALO; y < task.bottom + HALO; y += 2) {
        take_turn(team, &reader, states, picture, &job, task, y);
#if defined(TEAM_PTX) && COMPONENTS > 1
        // Lifting down hands each row on to the next turn. With two turns in the loop, that takes no copies.
        if ((y += 2) >= task.bottom + HALO) break;
        take_turn(team, &reader, states, picture, &job, task, y);
#endif
    }
}

#else

// With no wavelet level LL is the picture itself.
TEAM_KERNEL void synthesise(__global const struct LevelJob* restrict jobs,
                            __global const struct LevelTask* restrict tasks, uint first_task, __global STORED* picture,
                            long start, __global const long* restrict distances, __global const LOW* lows,
                            __global const BAND* bands) {
    DECLARE_TEAM(team);
    const struct LevelTask task = tasks[first_task + team_index()];
    const struct LevelJob job = jobs[task.job];
    picture += picture_start(&job, start, distances);

    for (int y = max(task.top, job.window.y0); y < task.bottom; ++y) {
        for (int g = 0; g < group_count(&job, task); ++g) {
            const int x = group_column(team, task, g);
            if (!group_is_output(&job, task, x)) continue;
            Pixels pixels;
            FOR_EACH_COMPONENT(c) {
                const long ll = place(job.low, x, y, c);
                pixels.component[c] = job.low_is_band ? CONVERT(WORKS, *(__global const GROUP_OF(BAND)*)(bands + ll))
                                                      : CONVERT(WORKS, *(__global const GROUP_OF(LOW)*)(lows + ll));
#if !REVERSIBLE
                pixels.component[c] *= job.scale[c][0];
#endif
            }
            const FinishedPixels finished = finish_pixels(&job, pixels);
            store_row(picture, &job, &finished, x, y);
        }
    }
}

#endif
