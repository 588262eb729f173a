// How a team's lanes get the bands for synthesis. Each loads two neighbouring cells of each band, a turn ahead. At the
// picture's edges they then take their mirrored columns from each other.

#include "ops/band_rows.cl"
#include "ops/words_ahead.cl"

// Eight lanes warm the cache for a band's row, so one instruction serves a component. The steps are in bytes.
typedef struct {
    __global const uchar* first;
    int row_step, end_row;
    long component_step;
} Warmer;

INLINE Warmer warmer_of(Team team, const struct LevelJob* job, struct LevelTask task, __global const LOW* lows,
                        __global const BAND* bands) {
    const int band = team.lane / 8, cell = min(task.left / 2 + 8 * (int)(team.lane % 8), job->window.x1 / 2);
    const int end_row = min(job->window.y1, task.bottom + HALO);
    const Warmer of_lows = {(__global const uchar*)(lows + place(job->low, cell, 0, 0)),
                            job->low.row_step * sizeof(LOW), end_row, job->low.component_step * sizeof(LOW)};
    const Warmer of_bands = {
        (__global const uchar*)(bands + place(job->high, cell, 0, 0) + max(band - 1, 0) * job->band_step),
        job->high.row_step * sizeof(BAND), end_row, job->high.component_step * sizeof(BAND)};
    return band == 0 && (REVERSIBLE || !job->low_is_band) ? of_lows : of_bands;
}

INLINE void warm_rows(const Warmer* warmer, int y) {
    if (y >= warmer->end_row) return;
    __global const uchar* row = warmer->first + (long)(y >> 1) * warmer->row_step;
    FOR_EACH_COMPONENT(c) warm_cache(row), row += warmer->component_step;
}

typedef struct {
    // This lane's cells in row 0. LL lies among the lows or among the bands.
    __global const LOW* ll;
    __global const BAND *quantised_ll, *hl;
    bool is_at_edge;
    int4 sources;  // There: the columns that stand for this lane's, counted from the first lane's.
    Warmer warmer;
    WORDS_OF(LOW, 2) ll_ahead[COMPONENTS];
    WORDS_OF(BAND, 2) hl_ahead[COMPONENTS], lh_ahead[COMPONENTS], hh_ahead[COMPONENTS];
} BandReader;

INLINE void load_ll_ahead(BandReader* reader, const struct LevelJob* job, int row) {
#if !REVERSIBLE
    if (job->low_is_band) {
        __global const BAND* ll = reader->quantised_ll + (long)row * job->low.row_step;
        FOR_EACH_COMPONENT(c) {
            UNROLLED for (int i = 0; i < 2; ++i) reader->ll_ahead[c].words[i] = as_uint((float)ll[i]);
            ll += job->low.component_step;
        }
        return;
    }
#endif
    __global const LOW* ll = reader->ll + (long)row * job->low.row_step;
    FOR_EACH_COMPONENT(c) {
        LOAD_WORDS(reader->ll_ahead[c], ll);
        ll += job->low.component_step;
    }
}

// For the turn at y.
INLINE void load_bands_ahead(BandReader* reader, const struct LevelJob* job, int y) {
    const RowPair rows = source_rows(job, y, HALO);
    load_ll_ahead(reader, job, rows.upper >> 1);
    __global const BAND* hl = reader->hl + (long)(rows.upper >> 1) * job->high.row_step;
    __global const BAND* lh = reader->hl + (long)(rows.lower >> 1) * job->high.row_step + job->band_step;
    FOR_EACH_COMPONENT(c) {
        LOAD_WORDS(reader->hl_ahead[c], hl);
        LOAD_WORDS(reader->lh_ahead[c], lh);
        LOAD_WORDS(reader->hh_ahead[c], lh + job->band_step);
        hl += job->high.component_step;
        lh += job->high.component_step;
    }
}

INLINE void open_bands(BandReader* reader, Team team, const struct LevelJob* job, struct LevelTask task,
                       __global const LOW* lows, __global const BAND* bands) {
    // A lane beyond the picture or the window's halo loads the nearest group within them.
    const int x = group_column(team, task, 0), first_lane_x = task.left - GROUP_WIDTH;
    const int first = max(job->whole.x0, job->window.x0 - HALO), last = min(job->whole.x1, job->window.x1 + HALO) - 1;
    const int cell = clamp(x, first, last) / GROUP_WIDTH * HALF_WIDTH;
    reader->ll = lows + place(job->low, cell, 0, 0);
    reader->quantised_ll = bands + place(job->low, cell, 0, 0);
    reader->hl = bands + place(job->high, cell, 0, 0);
    load_bands_ahead(reader, job, task.top - HALO);

    reader->warmer = warmer_of(team, job, task, lows, bands);
    for (int y = 2; y <= ROWS_AHEAD; y += 2) warm_rows(&reader->warmer, max(task.top - HALO + y, job->window.y0));
    reader->is_at_edge =
        first_lane_x < job->whole.x0 || first_lane_x + LANES * GROUP_WIDTH > job->whole.x1 || is_line(job);
    reader->sources = reader->is_at_edge ? source_columns(job, x, HALO) - first_lane_x : (int4)0;
}

// `pair` has this lane's two columns of the source's parity.
INLINE WORK from_column(Team team, HALF_OF(WORK) pair, int source) {
    const WORK left = value_from_lane(team, pair.s0, source >> 2), right = value_from_lane(team, pair.s1, source >> 2);
    return (source & 2) == 0 ? left : right;
}

INLINE WORKS mirrored(Team team, WORKS row, int4 sources) {
    return (WORKS)(from_column(team, row.EVENS, sources.s0), from_column(team, row.ODDS, sources.s1),
                   from_column(team, row.EVENS, sources.s2), from_column(team, row.ODDS, sources.s3));
}

#define PAIR_IN(type, source) (HALF_OF(WORK))(VALUE_IN(type, source, 0), VALUE_IN(type, source, 1))

// For the turn at y. The turns must come in order.
INLINE BandRows read_bands(Team team, BandReader* reader, const struct LevelJob* job, int g, int y) {
    BandRows read;
    FOR_EACH_COMPONENT(c) {
        read.low.component[c].EVENS = PAIR_IN(LOW, reader->ll_ahead[c]);
        read.low.component[c].ODDS = PAIR_IN(BAND, reader->hl_ahead[c]);
        read.high.component[c].EVENS = PAIR_IN(BAND, reader->lh_ahead[c]);
        read.high.component[c].ODDS = PAIR_IN(BAND, reader->hh_ahead[c]);
    }
    warm_rows(&reader->warmer, y + 2 + ROWS_AHEAD);
    if (reader->is_at_edge) {
        FOR_EACH_COMPONENT(c) {
            read.low.component[c] = mirrored(team, read.low.component[c], reader->sources);
            read.high.component[c] = mirrored(team, read.high.component[c], reader->sources);
        }
        clear_missing_bands(job, &read);
    }
    load_bands_ahead(reader, job, y + 2);
    return read;
}
