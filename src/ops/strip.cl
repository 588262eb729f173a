// Types and geometry shared by the wavelet kernels. A team slides down a strip of 32 groups of four columns:
// one group a lane, or all of them in a solo team.
//
// Defines: LIFTS, unless there is no level; REVERSIBLE; SAMPLE, BAND and WORK, the types of the picture side, the bands
// and the arithmetic; COMPONENTS, taken together; INTERLEAVED; COLOUR; INTEGER_PICTURE, if samples are shifted and have
// a range; SIGN_MAGNITUDE, if some of them are stored that way, as the bits of floats are.

#include "device/team.cl"
#include "ops/level_job.h"

#define GROUPS (32 / LANES)
#define FOR_EACH_COMPONENT(c) UNROLLED for (int c = 0; c < COMPONENTS; ++c)

// LL between two levels is not quantised.
#if REVERSIBLE
#define LOW BAND
#else
#define LOW float
#endif

#define SAMPLE4 JOIN(SAMPLE, 4)
#define BAND2 JOIN(BAND, 2)
#define BAND4 JOIN(BAND, 4)
#define LOW2 JOIN(LOW, 2)
#define LOW4 JOIN(LOW, 4)
#define WORK2 JOIN(WORK, 2)
#define WORK4 JOIN(WORK, 4)

// Four neighbouring pixels.
typedef struct {
    WORK4 component[COMPONENTS];
} Pixels;

// The first column of one of this lane's groups.
INLINE int group_column(Team team, struct LevelTask task, int group) {
    return task.left + 4 * ((int)team.lane * GROUPS + group - 1);
}

// A solo team skips the groups beyond the window's halo.
INLINE int group_count(const struct LevelJob* job, struct LevelTask task) {
    return GROUPS == 1 ? 1 : min(GROUPS, (job->window.x1 - task.left + 3) / 4 + 2);
}

// Whether a group's results are wanted: it is neither halo nor past the window.
INLINE bool group_is_output(const struct LevelJob* job, struct LevelTask task, int x) {
    return x >= task.left && x < min(task.left + strip_width, job->window.x1);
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

INLINE int4 source_columns(const struct LevelJob* job, int x, int halo) {
    return (int4)(source_column(job, x, halo), source_column(job, x + 1, halo), source_column(job, x + 2, halo),
                  source_column(job, x + 3, halo));
}

INLINE bool are_plain(int4 columns, int x) {
    return columns.s0 == x && columns.s3 == x + 3;
}
