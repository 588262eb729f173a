// One level of the forward wavelet, with level shift and colour transform before it and quantisation after it.

#include "ops/lifting.cl"
#include "ops/pixels.cl"

// Conversion to an integer rounds towards zero, which is the dead-zone quantiser.
#if REVERSIBLE
#define SCALED(type, values, scale) CONVERT(type, values)
#else
#define SCALED(type, values, scale) CONVERT(type, (values) * (scale))
#endif

// A line of one sample is doubled if it is high-pass. Lifting its constant extension gives the low-pass value.
#if REVERSIBLE
#define LONE_HIGH_PER_LOW 2
#else
#define LONE_HIGH_PER_LOW (2 / (1.230174104914001f * 1.230174104914001f))
#endif

INLINE void store_bands(__global LOW* lows, __global BAND* bands, const struct LevelJob* job, int component,
                        WORKS low_row, WORKS high_row, int x, int y) {
    if (job->whole.x1 - job->whole.x0 == 1) {
        low_row.ODDS = low_row.EVENS * LONE_HIGH_PER_LOW;
        high_row.ODDS = high_row.EVENS * LONE_HIGH_PER_LOW;
    }
    const long ll = place(job->low, x / 2, y / 2, component);
    if (job->low_is_band) {
        STORE_HALF(BAND, bands + ll, SCALED(HALF_OF(BAND), low_row.EVENS, job->scale[component][0]), job, x);
    } else {
        STORE_HALF(LOW, lows + ll, SCALED(HALF_OF(LOW), low_row.EVENS, job->scale[component][0]), job, x);
    }
    __global BAND* hl = bands + place(job->high, x / 2, y / 2, component);
    STORE_HALF(BAND, hl, SCALED(HALF_OF(BAND), low_row.ODDS, job->scale[component][1]), job, x);
    STORE_HALF(BAND, hl + job->band_step, SCALED(HALF_OF(BAND), high_row.EVENS, job->scale[component][2]), job, x);
    STORE_HALF(BAND, hl + 2 * job->band_step, SCALED(HALF_OF(BAND), high_row.ODDS, job->scale[component][3]), job, x);
}

#if LIFTS

// What a lane keeps while it slides down its groups.
typedef struct {
    INTS columns[GROUPS];
    ColumnState states[COMPONENTS][GROUPS];
    WORKS low[COMPONENTS][GROUPS], high[COMPONENTS][GROUPS];
    bool out_of_range;
} Slider;

// Takes in the rows y-1 and y of a group, and leaves the low-pass and high-pass rows of y-HALO.
INLINE void slide(Slider* slider, __global const STORED* picture, const struct LevelJob* job, int g, int x, int y) {
    const int odd_row = source_row(job, y - 1, HALO), even_row = source_row(job, y, HALO);
    Pixels odd, even;
    if (is_aligned(job) && are_plain(slider->columns[g], x)) {
        odd = load_aligned(picture, job, x, odd_row);
        even = load_aligned(picture, job, x, even_row);
        if (max(odd_row, even_row) + ROWS_AHEAD < job->window.y1) {
            warm_cache(picture + pixel_place(job, x, odd_row + ROWS_AHEAD, 0));
            warm_cache(picture + pixel_place(job, x, even_row + ROWS_AHEAD, 0));
        }
    } else {
        odd = load_scattered(picture, job, slider->columns[g], odd_row);
        even = load_scattered(picture, job, slider->columns[g], even_row);
    }
    slider->out_of_range |= prepare_pixels(job, &odd);
    slider->out_of_range |= prepare_pixels(job, &even);
    FOR_EACH_COMPONENT(c) {
        WORKS low = even.component[c], high = odd.component[c];
        analyse_down(&slider->states[c][g], &low, &high);
        slider->low[c][g] = low;
        slider->high[c][g] = job->whole.y1 - job->whole.y0 == 1 ? low * LONE_HIGH_PER_LOW : high;
    }
}

TEAM_KERNEL void analyse(__global const struct LevelJob* restrict jobs, __global const struct LevelTask* restrict tasks,
                         uint first_task, __global const STORED* picture, long start,
                         __global const long* restrict distances, __global LOW* lows, __global BAND* bands,
                         __global uint* range_fault) {
    DECLARE_TEAM(team);
    const struct LevelTask task = tasks[first_task + team_index()];
    const struct LevelJob job = jobs[task.job];
    picture += picture_start(&job, start, distances);
    const int groups = group_count(&job, task);

    Slider slider = {0};
    for (int g = 0; g < groups; ++g) slider.columns[g] = source_columns(&job, group_column(team, task, g), HALO);
    for (int y = task.top - HALO; y < task.top + HALO; y += 2) {
        for (int g = 0; g < groups; ++g) slide(&slider, picture, &job, g, group_column(team, task, g), y);
    }

    // No task is empty, and PoCL needs to see that: it miscompiles these barriers if they seem conditional.
    int y = task.top;
    do {
        for (int g = 0; g < groups; ++g) slide(&slider, picture, &job, g, group_column(team, task, g), y + HALO);
        FOR_EACH_COMPONENT(c) {
            analyse_across(team, slider.low[c], groups);
            analyse_across(team, slider.high[c], groups);
        }
        for (int g = 0; g < groups; ++g) {
            const int x = group_column(team, task, g);
            if (!group_is_output(&job, task, x)) continue;
            FOR_EACH_COMPONENT(c) store_bands(lows, bands, &job, c, slider.low[c][g], slider.high[c][g], x, y);
        }
        y += 2;
    } while (y < task.bottom);
    if (slider.out_of_range && job.checks_range) atomic_or(range_fault, 1);
}

#else

// With no wavelet level the picture itself is the LL band.
TEAM_KERNEL void analyse(__global const struct LevelJob* restrict jobs, __global const struct LevelTask* restrict tasks,
                         uint first_task, __global const STORED* picture, long start,
                         __global const long* restrict distances, __global LOW* lows, __global BAND* bands,
                         __global uint* range_fault) {
    DECLARE_TEAM(team);
    const struct LevelTask task = tasks[first_task + team_index()];
    const struct LevelJob job = jobs[task.job];
    picture += picture_start(&job, start, distances);

    bool out_of_range = false;
    for (int y = max(task.top, job.window.y0); y < task.bottom; ++y) {
        for (int g = 0; g < group_count(&job, task); ++g) {
            const int x = group_column(team, task, g);
            if (!group_is_output(&job, task, x)) continue;
            const int4 columns = clamp(x + (int4)(0, 1, 2, 3), (int4)job.window.x0, (int4)(job.window.x1 - 1));
            Pixels pixels = is_aligned(&job) && are_plain(columns, x) ? load_aligned(picture, &job, x, y)
                                                                      : load_scattered(picture, &job, columns, y);
            out_of_range |= prepare_pixels(&job, &pixels);
            FOR_EACH_COMPONENT(c) {
                *(__global GROUP_OF(BAND)*)(bands + place(job.low, x, y, c)) =
                    SCALED(GROUP_OF(BAND), pixels.component[c], job.scale[c][0]);
            }
        }
    }
    if (out_of_range && job.checks_range) atomic_or(range_fault, 1);
}

#endif
