// One level of the forward wavelet, with level shift and colour transform before it and quantisation after it.

#include "ops/lifting.cl"
#include "ops/pixels.cl"

#if LIFTS && LANES == 1
#include "ops/read_picture_solo.cl"
#elif LIFTS
#include "ops/read_picture_team.cl"
#endif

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

INLINE void store_bands(__global LOW* lows, __global BAND* bands, const struct LevelJob* job, Pixels low, Pixels high,
                        int x, int y) {
    if (job->whole.x1 - job->whole.x0 == 1) {
        FOR_EACH_COMPONENT(c) {
            low.component[c].ODDS = low.component[c].EVENS * LONE_HIGH_PER_LOW;
            high.component[c].ODDS = high.component[c].EVENS * LONE_HIGH_PER_LOW;
        }
    }
    if (job->low_is_band) {
        FOR_EACH_COMPONENT(c) {
            STORE_HALF(BAND, bands + place(job->low, x / 2, y / 2, c),
                       SCALED(HALF_OF(BAND), low.component[c].EVENS, job->scale[c][0]), job, x);
        }
    } else {
        __global LOW* ll = lows + place(job->low, x / 2, y / 2, 0);
        FOR_EACH_COMPONENT(c) {
            STORE_HALF(LOW, ll, SCALED(HALF_OF(LOW), low.component[c].EVENS, job->scale[c][0]), job, x);
            ll += job->low.component_step;
        }
    }
    __global BAND* hl = bands + place(job->high, x / 2, y / 2, 0);
    FOR_EACH_COMPONENT(c) {
        __global BAND *lh = hl + job->band_step, *hh = lh + job->band_step;
        STORE_HALF(BAND, hl, SCALED(HALF_OF(BAND), low.component[c].ODDS, job->scale[c][1]), job, x);
        STORE_HALF(BAND, lh, SCALED(HALF_OF(BAND), high.component[c].EVENS, job->scale[c][2]), job, x);
        STORE_HALF(BAND, hh, SCALED(HALF_OF(BAND), high.component[c].ODDS, job->scale[c][3]), job, x);
        hl += job->high.component_step;
    }
}

#if LIFTS

// What a lane keeps while it slides down its groups.
typedef struct {
    PictureReader reader;
    ColumnState states[COMPONENTS][GROUPS];
    WORKS low[COMPONENTS][GROUPS], high[COMPONENTS][GROUPS];
    bool out_of_range;
} Slider;

// Takes in the rows y-1 and y of a group, and leaves the low-pass and high-pass rows of y-HALO.
INLINE void slide(Slider* slider, const struct LevelJob* job, int g, int x, int y) {
    Pixels odd, even;
    read_picture(&slider->reader, job, g, x, y, &odd, &even);
    slider->out_of_range |= prepare_pixels(job, &odd);
    slider->out_of_range |= prepare_pixels(job, &even);
    FOR_EACH_COMPONENT(c) {
        WORKS low = even.component[c], high = odd.component[c];
        analyse_down(&slider->states[c][g], &low, &high);
        slider->low[c][g] = low;
        slider->high[c][g] = high;
    }
    if (job->whole.y1 - job->whole.y0 == 1)
        FOR_EACH_COMPONENT(c) slider->high[c][g] = slider->low[c][g] * LONE_HIGH_PER_LOW;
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
    open_picture(&slider.reader, team, &job, task, picture);
    for (int y = task.top - HALO; y < task.top + HALO; y += 2) {
        for (int g = 0; g < groups; ++g) slide(&slider, &job, g, group_column(team, task, g), y);
    }

    // No task is empty, and PoCL needs to see that: it miscompiles these barriers if they seem conditional.
    int y = task.top;
    do {
        for (int g = 0; g < groups; ++g) slide(&slider, &job, g, group_column(team, task, g), y + HALO);
        FOR_EACH_COMPONENT(c) {
            analyse_across(team, slider.low[c], groups);
            analyse_across(team, slider.high[c], groups);
        }
        for (int g = 0; g < groups; ++g) {
            const int x = group_column(team, task, g);
            if (!group_is_output(&job, task, x)) continue;
            Pixels low, high;
            FOR_EACH_COMPONENT(c) low.component[c] = slider.low[c][g], high.component[c] = slider.high[c][g];
            store_bands(lows, bands, &job, low, high, x, y);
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
