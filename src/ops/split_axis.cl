// Analysis into the low band or the high one. `shift` is taken from each sample first.

#include "ops/lifting_steps.cl"

PIXEL_KERNEL void split_axis(Position at, INPUT(signal), OUTPUT(band), int axis, int size, int origin, int is_high,
                             long shift) {
    const int own = 2 * (axis == 0 ? at.x : axis == 1 ? at.y : at.z) + (origin != is_high);
    WORK4 window[taps];
    UNROLLED for (int i = 0; i < taps; ++i) window[i] = read_along(signal, own + i - steps) - (WORK)shift;
    write_work(band, size == 1 ? window[steps] * (WORK)(1 + is_high) : scaled(lift(window, is_high, true), is_high));
}
