// One level of the inverse wavelet, with dequantisation before it and colour transform and level shift after it.

#include "ops/lifting.cl"
#include "ops/pixels.cl"

// Gives a group's two rows with LL and LH in the even columns, and HL and HH in the odd ones.
INLINE void load_bands(__global const LOW* lows, __global const BAND* bands, const struct LevelJob* job, UINTS cells,
                       int low_row, int high_row, Pixels* low, Pixels* high) {
    if (!REVERSIBLE && job->low_is_band) {
        FOR_EACH_COMPONENT(c)
        low->component[c].EVENS = LOAD_HALF(bands + place(job->low, 0, low_row >> 1, c), cells.EVENS);
    } else {
        FOR_EACH_COMPONENT(c)
        low->component[c].EVENS = LOAD_HALF(lows + place(job->low, 0, low_row >> 1, c), cells.EVENS);
    }
    FOR_EACH_COMPONENT(c) {
        __global const BAND* lh = bands + place(job->high, 0, high_row >> 1, c) + job->band_step;
        low->component[c].ODDS = LOAD_HALF(bands + place(job->high, 0, low_row >> 1, c), cells.ODDS);
        high->component[c].EVENS = LOAD_HALF(lh, cells.EVENS);
        high->component[c].ODDS = LOAD_HALF(lh + job->band_step, cells.ODDS);
    }
    const int later_row = max(low_row, high_row) + ROWS_AHEAD;
    if (later_row + 1 >= job->window.y1) return;
    FOR_EACH_COMPONENT(c) {
        __global const BAND* hl = bands + place(job->high, cells.s0, later_row >> 1, c);
        UNROLLED for (int band = 0; band < 3; ++band) warm_cache(hl + band * job->band_step);
        if (REVERSIBLE || !job->low_is_band) warm_cache(lows + place(job->low, cells.s0, later_row >> 1, c));
    }
}

// A line of one high-pass sample is halved. Where passes were cut off it can be odd, and lifting would round it down,
// while OpenJPEG and Grok round towards zero.
INLINE WORKS even_if_lone_high(int begin, int end, WORKS values) {
    return REVERSIBLE && end - begin == 1 && begin % 2 == 1 ? values / 2 * 2 : values;
}

// A line of one sample cannot be mirrored: the band of the other parity counts as zeros.
INLINE void clear_missing_bands(const struct LevelJob* job, WORKS* low, WORKS* high) {
    const struct Area whole = job->whole;
    if (whole.x1 - whole.x0 == 1 && whole.x0 % 2 == 0) (*low).ODDS = (*high).ODDS = 0;
    if (whole.x1 - whole.x0 == 1 && whole.x0 % 2 == 1) (*low).EVENS = (*high).EVENS = 0;
    if (whole.y1 - whole.y0 == 1 && whole.y0 % 2 == 0) *high = 0;
    if (whole.y1 - whole.y0 == 1 && whole.y0 % 2 == 1) *low = 0;
    *low = even_if_lone_high(whole.x0, whole.x1, *low);
    *high = even_if_lone_high(whole.x0, whole.x1, *high);
}

INLINE WORKS dequantise(const struct LevelJob* job, int component, int first_orientation, WORKS row) {
#if !REVERSIBLE
    row.EVENS *= job->scale[component][first_orientation];
    row.ODDS *= job->scale[component][first_orientation + 1];
#endif
    return row;
}

#if LIFTS

TEAM_KERNEL void synthesise(__global const struct LevelJob* restrict jobs,
                            __global const struct LevelTask* restrict tasks, uint first_task, __global STORED* picture,
                            long start, __global const long* restrict distances, __global const LOW* lows,
                            __global const BAND* bands) {
    DECLARE_TEAM(team);
    const struct LevelTask task = tasks[first_task + team_index()];
    const struct LevelJob job = jobs[task.job];
    picture += picture_start(&job, start, distances);
    const int groups = group_count(&job, task);
#if REVERSIBLE
    if (job.low_is_band) lows = bands;
#endif

    UINTS cells[GROUPS];
    ColumnState states[COMPONENTS][GROUPS] = {0};
    for (int g = 0; g < groups; ++g)
        cells[g] = JOIN(as_, UINTS)(source_columns(&job, group_column(team, task, g), HALO)) / 2;
    const bool is_line = min(job.whole.x1 - job.whole.x0, job.whole.y1 - job.whole.y0) == 1;

    for (int y = task.top - HALO; y < task.bottom + HALO; y += 2) {
        const int low_row = source_row(&job, y, HALO), high_row = source_row(&job, y + 1, HALO);
        WORKS even[COMPONENTS][GROUPS], odd[COMPONENTS][GROUPS];
        for (int g = 0; g < groups; ++g) {
            Pixels low, high;
            load_bands(lows, bands, &job, cells[g], low_row, high_row, &low, &high);
            FOR_EACH_COMPONENT(c) {
                even[c][g] = dequantise(&job, c, 0, low.component[c]);
                odd[c][g] = dequantise(&job, c, 2, high.component[c]);
            }
            if (is_line) FOR_EACH_COMPONENT(c) clear_missing_bands(&job, &even[c][g], &odd[c][g]);
        }
        FOR_EACH_COMPONENT(c) {
            synthesise_across(team, even[c], groups);
            synthesise_across(team, odd[c], groups);
        }

        const int top = y - HALO;
        for (int g = 0; g < groups; ++g) {
            Pixels upper, lower;
            FOR_EACH_COMPONENT(c) {
                upper.component[c] = even[c][g];
                lower.component[c] = odd[c][g];
                if (is_line) lower.component[c] = even_if_lone_high(job.whole.y0, job.whole.y1, odd[c][g]);
                synthesise_down(&states[c][g], &upper.component[c], &lower.component[c]);
            }
            const int x = group_column(team, task, g);
            if (top < task.top || !group_is_output(&job, task, x)) continue;
            if (top >= job.window.y0) store_pixels(picture, &job, upper, x, top);
            if (top + 1 < job.window.y1) store_pixels(picture, &job, lower, x, top + 1);
        }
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
            store_pixels(picture, &job, pixels, x, y);
        }
    }
}

#endif
