// How a solo team gets the picture side of a level for analysis.

#include "ops/lifting.cl"

typedef struct {
    __global const STORED* picture;
    INTS columns[GROUPS];
} PictureReader;

INLINE void open_picture(PictureReader* reader, Team team, const struct LevelJob* job, struct LevelTask task,
                         __global const STORED* picture) {
    reader->picture = picture;
    for (int g = 0; g < group_count(job, task); ++g)
        reader->columns[g] = source_columns(job, group_column(team, task, g), HALO);
}

// The rows y - 1 and y.
INLINE void read_picture(PictureReader* reader, const struct LevelJob* job, int g, int x, int y, Pixels* odd,
                         Pixels* even) {
    __global const STORED* picture = reader->picture;
    const RowPair rows = source_rows(job, y - 1, HALO);
    if (!is_aligned(job) || !are_plain(reader->columns[g], x)) {
        *odd = load_scattered(picture, job, reader->columns[g], rows.upper);
        *even = load_scattered(picture, job, reader->columns[g], rows.lower);
        return;
    }
    *odd = load_aligned(picture, job, x, rows.upper);
    *even = load_aligned(picture, job, x, rows.lower);
    if (max(rows.upper, rows.lower) + ROWS_AHEAD < job->window.y1) {
        warm_cache(picture + pixel_place(job, x, rows.upper + ROWS_AHEAD, 0));
        warm_cache(picture + pixel_place(job, x, rows.lower + ROWS_AHEAD, 0));
    }
}
