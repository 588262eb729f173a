// How a lane of the encoder gets its pairs of quads, down a column of its block.

#include "codec/ht/common.cl"

// Indices stay packed until they are coded, since many steps find only zeros.
#if INDEX_BITS == 16
#define STORED_ROW uint2
#else
#define STORED_ROW uint4
#endif
#define STORED(indices) JOIN(as_, STORED_ROW)(indices)
#define UNPACKED(row) convert_int4(JOIN(as_, INDEX4)(row))

typedef struct {
    STORED_ROW upper, lower;
} StoredPair;

typedef struct {
    __global const INDEX* upper;
    long row_step, pair_step;
    int rows_left, step_rows;
    uint columns;
    bool is_aligned;
} PairReader;

INLINE PairReader pair_reader(__global const INDEX* indices, const struct HtEncodeJob* job, uint x, uint y,
                              uint step_rows) {
    PairReader reader;
    reader.upper = indices + job->indices + (long)y * job->row_step + x;
    reader.row_step = job->row_step;
    reader.pair_step = reader.row_step * step_rows;
    reader.rows_left = x < job->width ? job->height - y : 0;
    reader.step_rows = step_rows;
    reader.columns = job->width - x;
    reader.is_aligned = reader.columns >= 4 && ((job->indices | job->row_step) & 3) == 0;
    return reader;
}

INLINE STORED_ROW read_loose_row(__global const INDEX* row, uint columns) {
    return STORED((INDEX4)(row[0], columns > 1 ? row[1] : 0, columns > 2 ? row[2] : 0, columns > 3 ? row[3] : 0));
}

// Gives zeros beyond the block.
INLINE StoredPair read_pair(PairReader* reader) {
    __global const INDEX *upper = reader->upper, *lower = upper + reader->row_step;
    StoredPair pair = {0, 0};
    if (reader->is_aligned && reader->rows_left > 1) {
        pair.upper = *(__global const STORED_ROW*)upper;
        pair.lower = *(__global const STORED_ROW*)lower;
    } else if (reader->rows_left > 0) {
        pair.upper = read_loose_row(upper, reader->columns);
        if (reader->rows_left > 1) pair.lower = read_loose_row(lower, reader->columns);
    }
    if (reader->rows_left > 2 * reader->step_rows + 1) {
        warm_cache(upper + 2 * reader->pair_step);
        warm_cache(lower + 2 * reader->pair_step);
    }
    reader->upper += reader->pair_step;
    reader->rows_left -= reader->step_rows;
    return pair;
}

INLINE uint stored_bits(StoredPair pair) {
    const STORED_ROW either = pair.upper | pair.lower;
#if INDEX_BITS == 16
    return either.s0 | either.s1;
#else
    return either.s0 | either.s1 | either.s2 | either.s3;
#endif
}

INLINE int4 left_quad(StoredPair pair) {
    const int4 upper = UNPACKED(pair.upper), lower = UNPACKED(pair.lower);
    return (int4)(upper.s0, lower.s0, upper.s1, lower.s1);
}

INLINE int4 right_quad(StoredPair pair) {
    const int4 upper = UNPACKED(pair.upper), lower = UNPACKED(pair.lower);
    return (int4)(upper.s2, lower.s2, upper.s3, lower.s3);
}
