// Types and geometry shared by the wavelet kernels. A team slides down a strip of groups of columns. Each of 32 lanes
// has one narrow group. A solo team has them all, and where it lifts they are wide, to fill a CPU's vectors.
//
// Defines: LIFTS, unless there is no level; REVERSIBLE; SAMPLE, BAND and WORK, the types of the picture side, the bands
// and the arithmetic; COMPONENTS, taken together; INTERLEAVED; COLOUR; INTEGER_PICTURE, if samples are shifted and have
// a range; SIGN_MAGNITUDE, if some of them are stored that way, as the bits of floats are; ANY_SAMPLE, if the job
// states the type of the picture side, and SAMPLE is long.

#include "device/team.cl"
#include "ops/level_job.h"

#if LANES == 1 && LIFTS
#define GROUP_WIDTH 16
#define HALF_WIDTH 8
// A wide group keeps its even columns before its odd ones.
#define EVENS lo
#define ODDS hi
#define LAST_ODD sf
#else
#define GROUP_WIDTH 4
#define HALF_WIDTH 2
#define EVENS even
#define ODDS odd
#define LAST_ODD s3
#endif

#define STRIP_WIDTH (LANES == 1 ? solo_strip_width : strip_width)
#define GROUPS ((STRIP_WIDTH / GROUP_WIDTH + 2) / LANES)
#define FOR_EACH_COMPONENT(c) UNROLLED for (int c = 0; c < COMPONENTS; ++c)

// LL between two levels is not quantised.
#if REVERSIBLE
#define LOW BAND
#else
#define LOW float
#endif

// A value for each column of a group, and for each column of one parity.
#define GROUP_OF(type) JOIN(type, GROUP_WIDTH)
#define HALF_OF(type) JOIN(type, HALF_WIDTH)
#define SAMPLES GROUP_OF(SAMPLE)
#define WORKS GROUP_OF(WORK)
#define INTS GROUP_OF(int)
#define UINTS GROUP_OF(uint)

#if ANY_SAMPLE
#define STORED uchar
#define SAMPLE_BYTES(job) (job)->sample_bytes

INLINE long sample_at(__global const uchar* picture, const struct LevelJob* job, long at) {
    const long bits = job->sample_bytes == 1   ? picture[at]
                      : job->sample_bytes == 2 ? ((__global const ushort*)picture)[at]
                                               : ((__global const uint*)picture)[at];
    const long sign = (long)job->sample_is_signed << (8 * job->sample_bytes - 1);
    return (bits ^ sign) - sign;
}

INLINE void set_sample(__global uchar* picture, const struct LevelJob* job, long at, long sample) {
    if (job->sample_bytes == 1) picture[at] = sample;
    if (job->sample_bytes == 2) ((__global ushort*)picture)[at] = sample;
    if (job->sample_bytes == 4) ((__global uint*)picture)[at] = sample;
}
#else
#define STORED SAMPLE
#define SAMPLE_BYTES(job) (long)sizeof(SAMPLE)
#define sample_at(picture, job, at) (picture)[at]
#define set_sample(picture, job, at, sample) ((picture)[at] = (sample))
#endif

INLINE bool is_aligned(const struct LevelJob* job) {
    return !ANY_SAMPLE && job->picture_is_aligned;
}

// Where a job's picture starts in the buffer. `start` is in samples, and `distances` in bytes.
INLINE long picture_start(const struct LevelJob* job, long start, __global const long* restrict distances) {
    const long samples = start + (job->picture_number == 0 ? 0 : distances[job->picture_number] / SAMPLE_BYTES(job));
    return ANY_SAMPLE ? samples * SAMPLE_BYTES(job) : samples;
}

// A row of a group.
typedef struct {
    WORKS component[COMPONENTS];
} Pixels;

// The first column of one of this lane's groups.
INLINE int group_column(Team team, struct LevelTask task, int group) {
    return task.left + GROUP_WIDTH * ((int)team.lane * GROUPS + group - 1);
}

// A solo team skips the groups beyond the window's halo.
INLINE int group_count(const struct LevelJob* job, struct LevelTask task) {
    return GROUPS == 1 ? 1 : min(GROUPS, (job->window.x1 - task.left + GROUP_WIDTH - 1) / GROUP_WIDTH + 2);
}

// Whether a group's results are wanted: it is neither halo nor past the window.
INLINE bool group_is_output(const struct LevelJob* job, struct LevelTask task, int x) {
    return x >= task.left && x < min(task.left + STRIP_WIDTH, job->window.x1);
}

INLINE long place(struct Grid grid, int x, int y, int component) {
    return grid.origin + component * grid.component_step + (long)y * grid.row_step + x;
}

// Symmetric extension of begin..end-1, for a position close to that range.
INLINE int mirror(int position, int begin, int end) {
    if (end - begin == 1) return begin;
    while (position < begin || position >= end) {
        position = position < begin ? 2 * begin - position : 2 * (end - 1) - position;
    }
    return position;
}

// The column or row that stands for a position. Beyond the window's halo any will do, but it must exist.
INLINE int source_column(const struct LevelJob* job, int x, int halo) {
    return mirror(clamp(x, job->window.x0 - halo, job->window.x1 - 1 + halo), job->whole.x0, job->whole.x1);
}

INLINE int source_row(const struct LevelJob* job, int y, int halo) {
    return mirror(clamp(y, job->window.y0 - halo, job->window.y1 - 1 + halo), job->whole.y0, job->whole.y1);
}

// The rows that stand for y and y + 1.
typedef struct {
    int upper, lower;
} RowPair;

INLINE RowPair source_rows(const struct LevelJob* job, int y, int halo) {
    RowPair rows = {y, y + 1};
    if (y >= job->window.y0 && y + 1 < job->window.y1) return rows;
    rows.upper = source_row(job, y, halo);
    rows.lower = source_row(job, y + 1, halo);
    return rows;
}

INLINE long pixel_place(const struct LevelJob* job, int x, int y, int component) {
    if (INTERLEAVED) return place(job->picture, x * COMPONENTS + component, y, 0);
    return place(job->picture, x * job->picture.column_step, y, component);
}
