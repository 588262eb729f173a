// How a team's lanes get the picture side of a level for analysis. Those with plain and aligned columns load a turn
// ahead. The others load in their turn, and at an edge find in the cache what their neighbours have loaded.

#include "ops/words_ahead.cl"

// A group's row in the order of memory.
typedef struct {
    WORDS_OF(SAMPLE, 4) parts[COMPONENTS];
} RowWords;

typedef struct {
    __global const STORED* picture;
    int4 columns;
    bool loads_ahead;
    RowWords odd, even;
} PictureReader;

INLINE void load_row_words(RowWords* row, __global const STORED* picture, const struct LevelJob* job, int x, int y) {
    picture += place(job->picture, INTERLEAVED ? x * COMPONENTS : x, y, 0);
    FOR_EACH_COMPONENT(i) LOAD_WORDS(row->parts[i], picture + i * (INTERLEAVED ? 4 : job->picture.component_step));
}

INLINE void load_picture_ahead(PictureReader* reader, const struct LevelJob* job, int y) {
    if (!reader->loads_ahead) return;
    const RowPair rows = source_rows(job, y - 1, HALO);
    load_row_words(&reader->odd, reader->picture, job, reader->columns.s0, rows.upper);
    load_row_words(&reader->even, reader->picture, job, reader->columns.s0, rows.lower);
}

INLINE void open_picture(PictureReader* reader, Team team, const struct LevelJob* job, struct LevelTask task,
                         __global const STORED* picture) {
    const int x = group_column(team, task, 0);
    const int4 columns = source_columns(job, x, HALO);
    const PictureReader opened = {picture, columns, is_aligned(job) && are_plain(columns, x)};
    *reader = opened;
    load_picture_ahead(reader, job, task.top - HALO);
}

INLINE WORK sample_in(const RowWords* row, int column, int component) {
    const int index = INTERLEAVED ? column * COMPONENTS + component : 4 * component + column;
    return VALUE_IN(SAMPLE, row->parts[index / 4], index % 4);
}

INLINE Pixels pixels_in(const RowWords* row) {
    Pixels pixels;
    FOR_EACH_COMPONENT(c) {
        pixels.component[c] =
            (WORKS)(sample_in(row, 0, c), sample_in(row, 1, c), sample_in(row, 2, c), sample_in(row, 3, c));
    }
    return pixels;
}

// The rows y - 1 and y. The turns must come in order.
INLINE void read_picture(PictureReader* reader, const struct LevelJob* job, int g, int x, int y, Pixels* odd,
                         Pixels* even) {
    *odd = pixels_in(&reader->odd);
    *even = pixels_in(&reader->even);
    if (!reader->loads_ahead) {
        const RowPair rows = source_rows(job, y - 1, HALO);
        *odd = load_scattered(reader->picture, job, reader->columns, rows.upper);
        *even = load_scattered(reader->picture, job, reader->columns, rows.lower);
    }
    load_picture_ahead(reader, job, y + 2);
}
