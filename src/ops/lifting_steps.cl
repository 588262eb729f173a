// One level of a wavelet along the axis `axis`, for a sample at a time (T.800, F.3.8 and F.4.8). With WORK_IN_LONG it
// is the 5/3, and otherwise the 9/7. The signal has `size` samples, the first of which has the coordinate `origin`.

#include "ops/work_type.cl"

#define ALONG(place) axis == 0 ? (place) : at.x, axis == 1 ? (place) : at.y, axis == 2 ? (place) : at.z
#if IS_EXACT
enum { steps = 2, taps = 2 * steps + 1 };
#define read_along(picture, place) PW(picture, longs)(PASS(picture), ALONG(place))
#else
enum { steps = 4, taps = 2 * steps + 1 };
#define read_along(picture, place) PW(picture, values)(PASS(picture), ALONG(place))
#endif

// What a lifting step adds to a sample, from the sum of its neighbours.
INLINE WORK4 lifted(int step, WORK4 sum) {
#if IS_EXACT
    return step == 0 ? -(sum >> 1) : (sum + 2) >> 2;
#else
    return sum * (step == 0 ? -1.586134342f : step == 1 ? -0.052980118f : step == 2 ? 0.882911075f : 0.443506852f);
#endif
}

INLINE WORK4 scaled(WORK4 value, bool is_larger) {
#if IS_EXACT
    return value;
#else
    return value * (is_larger ? 1.230174105f : 1 / 1.230174105f);
#endif
}

// The signal's samples around one whose coordinate is odd if `is_high`. Even steps change the odd samples.
INLINE WORK4 lift(WORK4* window, bool is_high, bool is_forward) {
    UNROLLED for (int pass = 0; pass < steps; ++pass) {
        const int step = is_forward ? pass : steps - 1 - pass;
        UNROLLED for (int i = pass + 1; i < taps - 1 - pass; ++i) {
            if ((i + is_high + step) % 2 == 0) continue;
            const WORK4 change = lifted(step, window[i - 1] + window[i + 1]);
            window[i] += is_forward ? change : -change;
        }
    }
    return window[steps];
}
