// The kernel that OpenCL runs. It calls the author's function for each pixel of a work-item's run.
//
// Defines: EACH_PICTURE, EACH_INPUT, EACH_OUTPUT, EACH_SUM, EACH_RANGE, EACH_COUNTS and EACH_REDUCTION, which apply a
// macro to names; PAIRED_X and PAIRED_Y; REDUCES; VALUE_PARAMETERS; and CALL_PIXEL_FUNCTION.

#define PICTURE_PARAMETERS(name) , PW(name, Memory) PW(name, memory), const struct PixelAccess PW(name, access)
// The place of a reduction's counters in the results, and their number.
#define REDUCTION_PARAMETERS(name) , uint2 PW(name, place)

#define BEGIN_PICTURE(name)                                           \
    PW(name, Number) PW(name, numbers)[PW(name, kept_numbers)] = {0}; \
    PW(name, Picture) PW(name, state) = {&PW(name, access), &cursor, PW(name, numbers)};
#define BEGIN_RUN(name) PW(name, begin_run)(PW(name, memory), &PW(name, state), x, y, z);
#define FINISH_RUN(name) PW(name, finish_run)(PW(name, memory), &PW(name, state), x, y + row, z, count);

#define COUNTERS(name) (results + 2 * PW(name, place).s0)
#define LOCAL_COUNT(name) (PW(name, place).s1 <= LOCAL_BINS ? PW(name, place).s1 : 0)
#define BEGIN_SUM(name)                            \
    __local uint PW(name, words)[sum_counters];    \
    pw_clear_words(PW(name, words), sum_counters); \
    long PW(name, limbs)[4 * sum_limbs];           \
    PixelSum PW(name, state) = {(long4)0, {0}, {0}, PW(name, limbs), false};
#define BEGIN_RANGE(name)                            \
    __local uint PW(name, words)[range_counters];    \
    pw_clear_words(PW(name, words), range_counters); \
    PixelRange PW(name, state) = {(uint4)0, (uint4)0};
#define BEGIN_COUNTS(name)                              \
    __local uint PW(name, words)[LOCAL_BINS];           \
    pw_clear_words(PW(name, words), LOCAL_COUNT(name)); \
    PixelCounts PW(name, state) = {PW(name, words), COUNTERS(name), PW(name, place).s1};
#define SHARE_SUM(name) pw_share_sum(&PW(name, state), PW(name, words));
#define SHARE_RANGE(name) pw_share_range(&PW(name, state), PW(name, words));
#define PUBLISH_SUM(name) pw_publish_amounts(COUNTERS(name), PW(name, words), sum_counters);
#define PUBLISH_RANGE(name) pw_publish_keys(COUNTERS(name), PW(name, words));
#define PUBLISH_COUNTS(name) pw_publish_amounts(COUNTERS(name), PW(name, words), LOCAL_COUNT(name));

#define ALL_PARAMETERS EACH_PICTURE(PICTURE_PARAMETERS) VALUE_PARAMETERS EACH_REDUCTION(REDUCTION_PARAMETERS)

// The first word of the results tells of a read outside the halo or footprint.
__kernel void run_pixels(const struct PixelJob job, __global uint* results ALL_PARAMETERS) {
    PixelCursor cursor = {{0, 0, 0, job.plane, 0}, 0, 0, {job.halo[0], job.halo[1], job.halo[2]}, false};
    // Beside a picture of half the size, runs start at even places. The masks let the compiler see that.
    const int x = (job.begin[0] + RUN * (int)get_global_id(0)) & ~PAIRED_X;
    const int z = job.begin[2] + (int)get_global_id(2);
    const int count = SPECIALISED ? RUN : min(RUN, job.end[0] - x);
    int y = (job.begin[1] + RUN_ROWS * (int)get_global_id(1)) & ~PAIRED_Y;

#if REDUCES
    EACH_SUM(BEGIN_SUM);
    EACH_RANGE(BEGIN_RANGE);
    EACH_COUNTS(BEGIN_COUNTS);
    barrier(CLK_LOCAL_MEM_FENCE);
    // A work-item takes several runs, so that few results need sharing.
    for (; x < job.end[0] && y < job.end[1]; y += RUN_ROWS * get_global_size(1))
#else
    if (x < job.end[0] && y < job.end[1])
#endif
    {
        EACH_INPUT(BEGIN_PICTURE);
        EACH_INPUT(BEGIN_RUN);
        UNROLLED for (int row = 0; row < RUN_ROWS; ++row) {
            EACH_OUTPUT(BEGIN_PICTURE);
            UNROLLED_IF_SPECIALISED for (int lane = 0; lane < count; lane += PIXELS_PER_CALL) {
                cursor.at.x = x + lane, cursor.at.y = y + row, cursor.at.z = z;
                cursor.at.count = PIXELS_PER_CALL == 1 ? 1 : count;
                cursor.lane = lane, cursor.row = row;
                CALL_PIXEL_FUNCTION;
            }
            EACH_OUTPUT(FINISH_RUN);
        }
    }
    volatile __local uchar stray_mark[stray_mark_bytes];
    if (CHECK_READS && cursor.strayed && results != 0) {
        stray_mark[get_local_id(1) * get_local_size(0) + get_local_id(0)] = 1;
        atomic_or(results, 1);
    }

#if REDUCES
    EACH_SUM(SHARE_SUM);
    EACH_RANGE(SHARE_RANGE);
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_SUM(PUBLISH_SUM);
    EACH_RANGE(PUBLISH_RANGE);
    EACH_COUNTS(PUBLISH_COUNTS);
#endif
}
