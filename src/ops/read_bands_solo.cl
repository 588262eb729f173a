// How a solo team gets the bands for synthesis: each group loads its own cells, mirrored or not.

#include "ops/band_rows.cl"

typedef struct {
    __global const LOW* lows;
    __global const BAND* bands;
    UINTS cells[GROUPS];
} BandReader;

INLINE void open_bands(BandReader* reader, Team team, const struct LevelJob* job, struct LevelTask task,
                       __global const LOW* lows, __global const BAND* bands) {
    reader->lows = lows;
    reader->bands = bands;
    for (int g = 0; g < group_count(job, task); ++g)
        reader->cells[g] = JOIN(as_, UINTS)(source_columns(job, group_column(team, task, g), HALO)) / 2;
}

#define LOAD_HALF(row, cells)                                                                          \
    ((cells).s7 - (cells).s0 == 7                                                                      \
         ? CONVERT(HALF_OF(WORK), vload8(0, (row) + (cells).s0))                                       \
         : (HALF_OF(WORK))((row)[(cells).s0], (row)[(cells).s1], (row)[(cells).s2], (row)[(cells).s3], \
                           (row)[(cells).s4], (row)[(cells).s5], (row)[(cells).s6], (row)[(cells).s7]))

// For the turn at y.
INLINE BandRows read_bands(Team team, BandReader* reader, const struct LevelJob* job, int g, int y) {
    __global const LOW* lows = reader->lows;
    __global const BAND* bands = reader->bands;
    const UINTS cells = reader->cells[g];
    const RowPair rows = source_rows(job, y, HALO);
    BandRows read;
    if (!REVERSIBLE && job->low_is_band) {
        FOR_EACH_COMPONENT(c)
        read.low.component[c].EVENS = LOAD_HALF(bands + place(job->low, 0, rows.upper >> 1, c), cells.EVENS);
    } else {
        FOR_EACH_COMPONENT(c)
        read.low.component[c].EVENS = LOAD_HALF(lows + place(job->low, 0, rows.upper >> 1, c), cells.EVENS);
    }
    FOR_EACH_COMPONENT(c) {
        __global const BAND* lh = bands + place(job->high, 0, rows.lower >> 1, c) + job->band_step;
        read.low.component[c].ODDS = LOAD_HALF(bands + place(job->high, 0, rows.upper >> 1, c), cells.ODDS);
        read.high.component[c].EVENS = LOAD_HALF(lh, cells.EVENS);
        read.high.component[c].ODDS = LOAD_HALF(lh + job->band_step, cells.ODDS);
    }
    const int later_row = max(rows.upper, rows.lower) + ROWS_AHEAD;
    if (later_row + 1 < job->window.y1) {
        FOR_EACH_COMPONENT(c) {
            __global const BAND* hl = bands + place(job->high, cells.s0, later_row >> 1, c);
            UNROLLED for (int band = 0; band < 3; ++band) warm_cache(hl + band * job->band_step);
            if (REVERSIBLE || !job->low_is_band) warm_cache(lows + place(job->low, cells.s0, later_row >> 1, c));
        }
    }
    clear_missing_bands(job, &read);
    return read;
}
