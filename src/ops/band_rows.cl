// What synthesis reads of a level's four bands at a turn.

#include "ops/lifting.cl"

// A group's two rows, with LL and LH in the even columns, and HL and HH in the odd ones.
typedef struct {
    Pixels low, high;
} BandRows;

INLINE bool is_line(const struct LevelJob* job) {
    return min(job->whole.x1 - job->whole.x0, job->whole.y1 - job->whole.y0) == 1;
}

// A line of one high-pass sample is halved. Where passes were cut off it can be odd, and lifting would round it down,
// while OpenJPEG and Grok round towards zero.
INLINE WORKS even_if_lone_high(int begin, int end, WORKS values) {
    return REVERSIBLE && end - begin == 1 && begin % 2 == 1 ? values / 2 * 2 : values;
}

// A line of one sample cannot be mirrored: the band of the other parity counts as zeros.
INLINE void clear_missing_bands(const struct LevelJob* job, BandRows* rows) {
    if (!is_line(job)) return;
    const struct Area whole = job->whole;
    FOR_EACH_COMPONENT(c) {
        WORKS low = rows->low.component[c], high = rows->high.component[c];
        if (whole.x1 - whole.x0 == 1 && whole.x0 % 2 == 0) low.ODDS = high.ODDS = 0;
        if (whole.x1 - whole.x0 == 1 && whole.x0 % 2 == 1) low.EVENS = high.EVENS = 0;
        if (whole.y1 - whole.y0 == 1 && whole.y0 % 2 == 0) high = 0;
        if (whole.y1 - whole.y0 == 1 && whole.y0 % 2 == 1) low = 0;
        rows->low.component[c] = even_if_lone_high(whole.x0, whole.x1, low);
        rows->high.component[c] = even_if_lone_high(whole.x0, whole.x1, high);
    }
}
