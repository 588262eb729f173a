// One level of the inverse wavelet, with dequantisation before it and colour transform and level shift after it.

#include "ops/lifting.cl"
#include "ops/pixels.cl"

// Two rows of a group in the interleaved order of the bands: (LL, HL, LL, HL) and (LH, HH, LH, HH).
typedef struct {
    WORK4 low, high;
} BandRows;

// For x a multiple of 4, and two rows that both exist.
INLINE BandRows load_bands_aligned(__global const LOW* lows, __global const BAND* bands, const struct LevelJob* job,
                                   int component, int x, int low_row, int high_row) {
    const long ll = place(job->low, x / 2, low_row / 2, component);
    __global const BAND* hl = bands + place(job->high, x / 2, low_row / 2, component);
    __global const BAND* lh = bands + place(job->high, x / 2, high_row / 2, component) + job->band_step;
    BandRows rows;
    if (!REVERSIBLE && job->low_is_band) {
        rows.low.even = CONVERT(WORK2, *(__global const BAND2*)(bands + ll));
    } else {
        rows.low.even = CONVERT(WORK2, *(__global const LOW2*)(lows + ll));
    }
    rows.low.odd = CONVERT(WORK2, *(__global const BAND2*)hl);
    rows.high.even = CONVERT(WORK2, *(__global const BAND2*)lh);
    rows.high.odd = CONVERT(WORK2, *(__global const BAND2*)(lh + job->band_step));
    return rows;
}

// Mirroring keeps a position's parity except in a line of one sample, which is rightly extended with zeros.
INLINE WORK load_coefficient(__global const LOW* lows, __global const BAND* bands, const struct LevelJob* job,
                             int component, int orientation, int x, int y) {
    if ((x & 1) + 2 * (y & 1) != orientation) return 0;
    if (orientation != 0) return bands[place(job->high, x / 2, y / 2, component) + (orientation - 1) * job->band_step];
    const long ll = place(job->low, x / 2, y / 2, component);
    return job->low_is_band ? (WORK)bands[ll] : (WORK)lows[ll];
}

INLINE WORK4 load_row_scattered(__global const LOW* lows, __global const BAND* bands, const struct LevelJob* job,
                                int component, int first_orientation, int4 columns, int y) {
    return (WORK4)(load_coefficient(lows, bands, job, component, first_orientation, columns.s0, y),
                   load_coefficient(lows, bands, job, component, first_orientation + 1, columns.s1, y),
                   load_coefficient(lows, bands, job, component, first_orientation, columns.s2, y),
                   load_coefficient(lows, bands, job, component, first_orientation + 1, columns.s3, y));
}

INLINE WORK4 dequantise(const struct LevelJob* job, int component, int first_orientation, WORK4 row) {
#if !REVERSIBLE
    row.even *= job->scale[component][first_orientation];
    row.odd *= job->scale[component][first_orientation + 1];
#endif
    return row;
}

TEAM_KERNEL void synthesise_level(__global const struct LevelJob* restrict jobs,
                                  __global const struct LevelTask* restrict tasks, __global SAMPLE* picture,
                                  __global const LOW* lows, __global const BAND* bands) {
    DECLARE_TEAM(team);
    const struct LevelTask task = tasks[get_group_id(0)];
    const struct LevelJob job = jobs[task.job];
    const int groups = group_count(&job, task);
#if REVERSIBLE
    if (job.low_is_band) lows = bands;
#endif

    int4 columns[GROUPS];
    ColumnState states[COMPONENTS][GROUPS] = {0};
    for (int g = 0; g < groups; ++g) columns[g] = source_columns(&job, group_column(team, task, g), HALO);

    for (int y = task.top - HALO; y < task.bottom + HALO; y += 2) {
        const int low_row = source_row(&job, y, HALO), high_row = source_row(&job, y + 1, HALO);
        const bool rows_exist = (low_row & 1) < (high_row & 1);
        WORK4 even[COMPONENTS][GROUPS], odd[COMPONENTS][GROUPS];
        for (int g = 0; g < groups; ++g) {
            const int x = group_column(team, task, g);
            BandRows rows[COMPONENTS];
            if (rows_exist && are_plain(columns[g], x)) {
                FOR_EACH_COMPONENT(c) rows[c] = load_bands_aligned(lows, bands, &job, c, x, low_row, high_row);
            } else {
                FOR_EACH_COMPONENT(c) {
                    rows[c].low = load_row_scattered(lows, bands, &job, c, 0, columns[g], low_row);
                    rows[c].high = load_row_scattered(lows, bands, &job, c, 2, columns[g], high_row);
                }
            }
            FOR_EACH_COMPONENT(c) {
                even[c][g] = dequantise(&job, c, 0, rows[c].low);
                odd[c][g] = dequantise(&job, c, 2, rows[c].high);
            }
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
                synthesise_down(&states[c][g], &upper.component[c], &lower.component[c]);
            }
            const int x = group_column(team, task, g);
            if (top < task.top || !group_is_output(&job, task, x)) continue;
            if (top >= job.window.y0) store_pixels(picture, &job, upper, x, top);
            if (top + 1 < job.window.y1) store_pixels(picture, &job, lower, x, top + 1);
        }
    }
}

// With no wavelet level LL is the picture itself.
TEAM_KERNEL void synthesise_none(__global const struct LevelJob* restrict jobs,
                                 __global const struct LevelTask* restrict tasks, __global SAMPLE* picture,
                                 __global const LOW* lows, __global const BAND* bands) {
    DECLARE_TEAM(team);
    const struct LevelTask task = tasks[get_group_id(0)];
    const struct LevelJob job = jobs[task.job];

    for (int y = max(task.top, job.window.y0); y < task.bottom; ++y) {
        for (int g = 0; g < group_count(&job, task); ++g) {
            const int x = group_column(team, task, g);
            if (!group_is_output(&job, task, x)) continue;
            Pixels pixels;
            FOR_EACH_COMPONENT(c) {
                const long ll = place(job.low, x, y, c);
                pixels.component[c] = job.low_is_band ? CONVERT(WORK4, *(__global const BAND4*)(bands + ll))
                                                      : CONVERT(WORK4, *(__global const LOW4*)(lows + ll));
#if !REVERSIBLE
                pixels.component[c] *= job.scale[c][0];
#endif
            }
            store_pixels(picture, &job, pixels, x, y);
        }
    }
}
